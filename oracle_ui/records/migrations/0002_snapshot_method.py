from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("records", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="snapshot",
            name="method",
            field=models.PositiveSmallIntegerField(default=1, help_text="The METHOD that gave these labels."),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="snapshot",
            name="unsupported",
            field=models.JSONField(default=list, help_text="Ids of the labels that no answer supports."),
        ),
    ]
