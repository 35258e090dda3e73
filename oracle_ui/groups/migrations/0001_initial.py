import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
        ("labeling", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Grouping",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "basis",
                    models.CharField(
                        blank=True, help_text="Digest of the records and columns that it used.", max_length=64
                    ),
                ),
                (
                    "evidence",
                    models.CharField(
                        blank=True, help_text="Digest of the answers or marks that it used.", max_length=64
                    ),
                ),
                ("error", models.TextField(blank=True, help_text="Why these records can't be compared.")),
                (
                    "chosen_count",
                    models.PositiveSmallIntegerField(help_text="Empty: suggested, then as answers show.", null=True),
                ),
                ("suggested_count", models.PositiveSmallIntegerField(null=True)),
                (
                    "groups",
                    models.JSONField(default=list, help_text="Each one's number, size, conditions, and typical rows."),
                ),
                ("points", models.JSONField(default=list, help_text="The map: row, group, x, y.")),
                (
                    "contradictions",
                    models.JSONField(default=list, help_text="Ids of an answer left out, then of those against it."),
                ),
                (
                    "by_row",
                    models.BinaryField(
                        default=b"", help_text="One byte a row: its group's number, or 0 if it was erased."
                    ),
                ),
                (
                    "dataset",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="grouping", to="datasets.dataset"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="GroupName",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("row", models.PositiveIntegerField(help_text="The most typical record of the group that was named.")),
                (
                    "answer",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="labeling.answer"
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="group_names", to="datasets.dataset"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PairQuestion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first", models.PositiveIntegerField(null=True)),
                ("second", models.PositiveIntegerField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("wanted", "A job is choosing its records"),
                            ("none_left", "None Left"),
                            ("open", "Open"),
                            ("answered", "Answered"),
                            ("skipped", "Skipped"),
                            ("set_aside", "An undone question took its place"),
                        ],
                        default="wanted",
                        max_length=10,
                    ),
                ),
                ("leased_until", models.DateTimeField()),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pair_questions",
                        to="datasets.dataset",
                    ),
                ),
                (
                    "expert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "repeats",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="second_opinion",
                        to="groups.pairquestion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PairAnswer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first", models.PositiveIntegerField()),
                ("second", models.PositiveIntegerField()),
                ("same", models.BooleanField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("taken_back", models.DateTimeField(null=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="pair_answers", to="datasets.dataset"
                    ),
                ),
                (
                    "expert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="groups.pairquestion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Ranking",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "basis",
                    models.CharField(
                        blank=True, help_text="Digest of the records and columns that it used.", max_length=64
                    ),
                ),
                (
                    "evidence",
                    models.CharField(
                        blank=True, help_text="Digest of the answers or marks that it used.", max_length=64
                    ),
                ),
                ("error", models.TextField(blank=True, help_text="Why these records can't be compared.")),
                ("best", models.JSONField(default=list, help_text="Row and score, best first.")),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="rankings", to="datasets.dataset"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Mark",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("row", models.PositiveIntegerField()),
                ("interesting", models.BooleanField()),
                (
                    "ranking",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="marks", to="groups.ranking"
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.AddConstraint(
            model_name="pairquestion",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state__in", ["wanted", "none_left", "open"])),
                fields=("dataset", "expert"),
                name="one_pair_in_hand",
            ),
        ),
        migrations.AddConstraint(
            model_name="ranking",
            constraint=models.UniqueConstraint(fields=("dataset", "user"), name="one_ranking_per_person"),
        ),
        migrations.AddConstraint(
            model_name="mark",
            constraint=models.UniqueConstraint(fields=("ranking", "row"), name="one_mark_per_record"),
        ),
    ]
