"""Work that runs outside requests. The database row is the truth; Celery or the built-in runner only executes it."""
