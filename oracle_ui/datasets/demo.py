"""Two datasets to try the product on."""

from typing import Any

from django.core.files.base import ContentFile

from oracle_ui.accounts.models import User
from oracle_ui.datasets.knee_clinic import knee_patients
from oracle_ui.datasets.models import Dataset, Role
from oracle_ui.datasets.services import create_dataset


def add_demos() -> None:
    for demo in (_breast_cancer(), _knee_clinic()):
        file = ContentFile(demo.pop("table").to_csv(index=False).encode(), name="demo.csv")
        create_dataset(None, file, is_demo=True, **demo)
    for admin in User.objects.filter(is_admin=True):
        join_demos(admin)


def join_demos(admin: User) -> None:
    for dataset in Dataset.objects.filter(is_demo=True):
        dataset.members.get_or_create(user=admin, defaults={"role": Role.ADMIN})


def _knee_clinic() -> dict[str, Any]:
    return {
        "table": knee_patients(5000),
        "name": "Knee clinic (synthetic)",
        "description": "Adults at their first visit to a knee clinic.",
        "credit": "Synthetic: every record is generated, and none describes a real person.",
        "labels": [
            {"name": "osteoarthritis", "definition": "Confirmed on X-ray at this visit."},
            {"name": "other", "definition": "Any other cause, or none found."},
        ],
        "columns": [{"name": "morning stiffness", "unit": "min"}, {"name": "crp", "title": "CRP", "unit": "mg/L"}],
    }


def _breast_cancer() -> dict[str, Any]:
    from sklearn.datasets import load_breast_cancer  # slow to import, and needed once per install

    return {
        "table": load_breast_cancer(as_frame=True).data,
        "name": "Breast cancer (Wisconsin)",
        "description": "Cell nuclei measured in images of fine-needle aspirates of breast masses.",
        "credit": (
            "Breast Cancer Wisconsin (Diagnostic), by W. H. Wolberg, W. N. Street and O. L. Mangasarian, "
            "from the UCI Machine Learning Repository as shipped with scikit-learn. The diagnoses are left out."
        ),
        "labels": [
            {"name": "malignant", "definition": "The mass turned out to be cancer."},
            {"name": "benign", "definition": "The mass turned out not to be cancer."},
        ],
    }
