from typing import Any

from django.apps import AppConfig


class InsightsConfig(AppConfig):
    name = "oracle_ui.insights"

    def ready(self) -> None:
        from oracle_ui.datasets.changes import records_erased

        records_erased.connect(_drop_findings)


def _drop_findings(dataset: Any, **_: Any) -> None:
    dataset.findings.all().delete()
