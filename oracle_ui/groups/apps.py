from django.apps import AppConfig


class GroupsConfig(AppConfig):
    name = "oracle_ui.groups"

    def ready(self) -> None:
        from oracle_ui.datasets.changes import records_erased
        from oracle_ui.groups import erasing, grouping, marks
        from oracle_ui.records.selection import SUBSETS

        SUBSETS.update(group=grouping.subset, like=marks.subset)
        records_erased.connect(erasing.forget_records)
