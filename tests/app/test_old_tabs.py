"""A form that was opened before a change doesn't undo it."""

import re


def shown_on(team, page):
    return re.findall(r'name="shown" value="(\w+)"', team.admin.get(team.pages + page).text)


def test_a_labels_form_changes_only_what_was_edited_in_it(clinic):
    arthritis, other = clinic.dataset.labels.all()
    shown = shown_on(clinic, "labels/")[3:]
    clinic.admin.ok("patch", f"{clinic.api}labels/{arthritis.id}/", {"is_catch_all": True})
    clinic.admin.ok("patch", f"{clinic.api}labels/{other.id}/", {"name": "sprain"})
    fields = {"name": "other", "definition": "No wear", "is_catch_all": "true", "shown": shown}
    clinic.admin.submit(f"{clinic.pages}labels/{other.id}/", fields)
    other.refresh_from_db()
    assert (other.name, other.definition, other.is_catch_all) == ("sprain", "No wear", False)


def test_the_settings_form_changes_only_what_was_edited_in_it(clinic):
    shown = shown_on(clinic, "settings/")
    clinic.admin.ok("patch", clinic.api, {"name": "Knees", "check_rate": 0.2})
    fields = {"name": "Clinic", "description": "Adults", "check_rate": "0", "shown": shown}
    clinic.admin.submit(f"{clinic.pages}settings/", fields)
    clinic.dataset.refresh_from_db()
    assert (clinic.dataset.name, clinic.dataset.description, clinic.dataset.check_rate) == ("Knees", "Adults", 0.2)


def test_rates_costs_and_floor_are_not_saved_over_a_later_change(labeled):
    page = f"{labeled.pages}decisions/"
    shown = shown_on(labeled, "decisions/")
    assert "Saved" in labeled.admin.submit(page, {"floor": "60", "save": "", "shown": shown}).text
    assert "changed meanwhile" in labeled.admin.submit(page, {"floor": "0", "save": "", "shown": shown}).text
    labeled.dataset.refresh_from_db()
    assert labeled.dataset.confidence_floor == 0.6
