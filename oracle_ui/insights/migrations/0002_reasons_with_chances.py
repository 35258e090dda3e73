from typing import Any

from django.db import migrations


def drop_reasons(apps: Any, _: Any) -> None:
    """They are only a cache, and lack each label's chance."""
    apps.get_model("insights", "Finding").objects.filter(topic__endswith=".reasons").delete()


class Migration(migrations.Migration):
    dependencies = [("insights", "0001_initial")]

    operations = [migrations.RunPython(drop_reasons, migrations.RunPython.noop)]
