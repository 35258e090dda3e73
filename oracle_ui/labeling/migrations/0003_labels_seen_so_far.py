from typing import Any

from django.db import migrations, models


def note_labels_seen(apps: Any, _: Any) -> None:
    """Take each answer as given under the labels of its time, and each open question as showing today's."""
    apps.get_model("labeling", "Answer").objects.update(seen_revision=models.F("revision"))
    for question in apps.get_model("labeling", "Question").objects.filter(state="open"):
        labels = question.dataset.labels.filter(merged_into=None)
        question.label_names = {label.name.casefold(): [label.id] for label in labels}
        question.seen_revision = question.dataset.revision
        question.save(update_fields=["label_names", "seen_revision"])


class Migration(migrations.Migration):
    dependencies = [("labeling", "0002_undo_by_step")]

    operations = [migrations.RunPython(note_labels_seen, migrations.RunPython.noop)]
