from typing import Any

from django.db.backends.sqlite3 import base

from oracle_ui.checkpoints import KeepTheLogShort


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.execute_wrappers.append(KeepTheLogShort())
