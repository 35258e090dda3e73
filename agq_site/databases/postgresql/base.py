from django.db.backends.postgresql import base
from django.db.backends.utils import CursorWrapper


class DatabaseWrapper(base.DatabaseWrapper):
    def chunked_cursor(self) -> CursorWrapper:
        """Outside a transaction, a pooler such as PgBouncer may send the next fetch where the cursor doesn't exist."""
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()
