"""What a survey raises. Each message is for the user, and none holds a credential."""


class SurveyError(ValueError):
    """A survey can't be run as it was described."""


class SourceError(SurveyError):
    """A source failed or contradicted itself. The replies so far still count."""


class BiasWarning(UserWarning):
    """The source showed only its top results for some cells."""
