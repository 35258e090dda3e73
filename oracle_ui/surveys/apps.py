from typing import Any

from django.apps import AppConfig


class SurveysConfig(AppConfig):
    name = "oracle_ui.surveys"

    def ready(self) -> None:
        from oracle_ui.datasets.changes import records_erased
        from oracle_ui.surveys import job_kinds  # noqa: F401

        records_erased.connect(_drop_rehearsals)


def _drop_rehearsals(dataset: Any, **_: Any) -> None:
    """Their replies, findings and samples may all hold the erased records' values."""
    from oracle_ui.surveys.services import delete

    for rehearsal in dataset.rehearsals.only("id", "dataset"):
        delete(rehearsal)
