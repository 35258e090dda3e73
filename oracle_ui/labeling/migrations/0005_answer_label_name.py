from typing import Any

from django.db import migrations, models


def note_names(apps: Any, _: Any) -> None:
    """Earlier names weren't kept, so today's stand in."""
    answers = apps.get_model("labeling", "Answer").objects
    for label in apps.get_model("datasets", "Label").objects.all():
        answers.filter(label=label).update(label_name=label.name)


class Migration(migrations.Migration):
    dependencies = [("labeling", "0004_sightings")]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="label_name",
            field=models.CharField(default="", help_text="As it was when the answer was given.", max_length=100),
        ),
        migrations.RunPython(note_names, migrations.RunPython.noop),
    ]
