import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("groups", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="pairanswer",
            name="key",
            field=models.UUIDField(help_text="Chosen by the sender, so that sending twice stores once.", null=True),
        ),
        migrations.AddField(
            model_name="pairanswer",
            name="restores",
            field=models.ForeignKey(
                help_text="The original that an undo brought back.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="groups.pairanswer",
            ),
        ),
        migrations.AddField(
            model_name="pairanswer",
            name="supersedes",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="successor", to="groups.pairanswer"
            ),
        ),
        migrations.AddField(
            model_name="pairquestion",
            name="turn",
            field=models.PositiveIntegerField(
                default=0, help_text="Rises when it is reopened, which tells its skips apart."
            ),
        ),
    ]
