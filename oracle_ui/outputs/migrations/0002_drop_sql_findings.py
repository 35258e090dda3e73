from typing import Any

from django.db import migrations


def drop_sql_findings(apps: Any, _: Any) -> None:
    """They lack the figures for each label. A finding is only a cache, and is worked out again when asked for."""
    apps.get_model("insights", "Finding").objects.filter(topic="oracle_ui.outputs.distilling.decision_lines").delete()


class Migration(migrations.Migration):
    dependencies = [("insights", "0001_initial"), ("outputs", "0001_initial")]

    operations = [migrations.RunPython(drop_sql_findings, migrations.RunPython.noop)]
