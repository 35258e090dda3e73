import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Analysis",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "topic",
                    models.CharField(
                        choices=[
                            ("peculiar", "Peculiar"),
                            ("rules", "Rules"),
                            ("linked", "Linked"),
                            ("patterns", "Patterns"),
                            ("count columns", "Count Columns"),
                        ],
                        max_length=20,
                    ),
                ),
                ("settings", models.JSONField()),
                (
                    "basis",
                    models.CharField(
                        blank=True, help_text="A digest of what the result was computed from.", max_length=64
                    ),
                ),
                ("result", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "datasets",
                    models.ManyToManyField(
                        help_text="All whose cells it may quote.", related_name="analyses", to="datasets.dataset"
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="analyses", to="datasets.membership"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CountColumn",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("pattern", models.TextField()),
                ("iupac", models.BooleanField()),
                ("both_strands", models.BooleanField()),
                (
                    "column",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="datasets.column"
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="datasets.column"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Marks",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("array", models.BinaryField()),
                (
                    "analysis",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="marks", to="discovery.analysis"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="analysis",
            constraint=models.UniqueConstraint(fields=("member", "topic"), name="one_analysis_per_topic"),
        ),
    ]
