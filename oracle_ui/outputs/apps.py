from typing import Any

from django.apps import AppConfig


class OutputsConfig(AppConfig):
    name = "oracle_ui.outputs"

    def ready(self) -> None:
        from oracle_ui.datasets.changes import records_erased

        records_erased.connect(_forget_erased)


def _forget_erased(dataset: Any, rows: Any, answers: Any, **_: Any) -> None:
    for release in dataset.releases.frozen().iterator(chunk_size=1):
        release.forget(rows, answers)
