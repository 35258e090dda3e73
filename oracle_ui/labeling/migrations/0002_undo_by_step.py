import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("labeling", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="restores",
            field=models.ForeignKey(
                help_text="The original that an undo brought back.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="labeling.answer",
            ),
        ),
        migrations.AddField(
            model_name="answer",
            name="seen_revision",
            field=models.PositiveIntegerField(default=0, help_text="The one whose labels the expert had in view."),
        ),
        migrations.AddField(
            model_name="question",
            name="label_names",
            field=models.JSONField(default=dict, help_text="The ids that each name had when it was handed out."),
        ),
        migrations.AddField(
            model_name="question",
            name="seen_revision",
            field=models.PositiveIntegerField(help_text="The dataset's, when it was last handed out.", null=True),
        ),
        migrations.AddField(
            model_name="question",
            name="turn",
            field=models.PositiveIntegerField(
                default=0, help_text="Rises when it is reopened, which tells its skips apart."
            ),
        ),
    ]
