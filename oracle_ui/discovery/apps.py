from django.apps import AppConfig
from django.db.models.signals import pre_delete


class DiscoveryConfig(AppConfig):
    name = "oracle_ui.discovery"

    def ready(self) -> None:
        from oracle_ui.datasets.appending import DERIVATIONS
        from oracle_ui.datasets.changes import records_erased
        from oracle_ui.datasets.columns import columns_changed
        from oracle_ui.discovery import analyses, count_columns, sequences
        from oracle_ui.records.selection import SUBSETS

        SUBSETS["patterns"] = sequences.marked_rows
        DERIVATIONS.append(count_columns.with_counts)
        columns_changed.connect(count_columns.follow_sources)
        records_erased.connect(analyses.forget_erased)
        pre_delete.connect(analyses.forget_deleted, sender="datasets.Dataset")
