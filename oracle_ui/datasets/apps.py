from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_save


class DatasetsConfig(AppConfig):
    name = "oracle_ui.datasets"

    def ready(self) -> None:
        post_save.connect(_show_demos_to_new_admin, sender=settings.AUTH_USER_MODEL)


def _show_demos_to_new_admin(instance: Any, created: bool, raw: bool, **_: Any) -> None:
    """A signal, because accounts knows nothing of datasets."""
    from oracle_ui.datasets.demo import join_demos

    if created and instance.is_admin and not raw:
        join_demos(instance)
