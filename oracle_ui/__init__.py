"""The web application, as one small Django app a subject."""
