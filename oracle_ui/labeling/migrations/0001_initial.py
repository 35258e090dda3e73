import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("datasets", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Question",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("conditions", models.JSONField(default=list)),
                ("row", models.PositiveIntegerField(null=True)),
                ("text", models.TextField(help_text="The words for the records, as the expert saw them.")),
                ("matches", models.PositiveIntegerField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("prepared", "Prepared"),
                            ("requested", "Sent to the experts by a member"),
                            ("open", "Open"),
                            ("answered", "Answered"),
                            ("sharpened", "Answered with other conditions"),
                            ("skipped", "Skipped"),
                            ("dropped", "No longer makes sense"),
                        ],
                        default="prepared",
                        max_length=10,
                    ),
                ),
                ("setup", models.PositiveIntegerField(help_text="The dataset's setup that it was prepared for.")),
                ("leased_until", models.DateTimeField()),
                ("is_check", models.BooleanField(default=False)),
                ("skip_reason", models.CharField(blank=True, max_length=500)),
                ("unjudgeable_column", models.TextField(blank=True)),
                (
                    "dataset",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="datasets.dataset",
                    ),
                ),
                (
                    "expert",
                    models.ForeignKey(
                        help_text="Empty: whoever is first.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "label",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="datasets.label"
                    ),
                ),
                (
                    "repeats",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="second_opinion",
                        to="labeling.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("conditions", models.JSONField(default=list)),
                ("row", models.PositiveIntegerField(null=True)),
                ("text", models.TextField(help_text="The words for the records, as the expert saw them.")),
                ("matches", models.PositiveIntegerField()),
                ("created", models.DateTimeField(auto_now_add=True)),
                ("share", models.JSONField(help_text="The name of a step, or a number from 0 to 1.")),
                ("is_guess", models.BooleanField(default=False)),
                ("is_retraction", models.BooleanField(default=False)),
                (
                    "revision",
                    models.PositiveIntegerField(help_text="The dataset's revision that this answer brought about."),
                ),
                ("pool_size", models.PositiveIntegerField()),
                (
                    "key",
                    models.UUIDField(help_text="Chosen by the sender, so that sending twice stores once.", null=True),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="answers", to="datasets.dataset"
                    ),
                ),
                (
                    "expert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "label",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="datasets.label"
                    ),
                ),
                (
                    "supersedes",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="successor",
                        to="labeling.answer",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="labeling.question",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("last_asked", models.DateTimeField(null=True)),
                (
                    "nothing_left_at",
                    models.PositiveIntegerField(help_text="The revision at which no question was left.", null=True),
                ),
                ("withdrawn", models.BooleanField(default=False, help_text="Their answers are kept, but don't count.")),
                (
                    "dataset",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="seats", to="datasets.dataset"
                    ),
                ),
                (
                    "expert",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(fields=["dataset", "state", "expert"], name="questions_by_state"),
        ),
        migrations.AddConstraint(
            model_name="question",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "open")), fields=("dataset", "expert"), name="one_open_question"
            ),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("dataset", "expert", "key"), name="one_answer_per_key"),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(fields=("dataset", "expert"), name="one_seat_per_expert"),
        ),
    ]
