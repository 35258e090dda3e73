"""Changes of settings and columns in the words of the audit log.

Erasing can't reach the log's text, so missing codes and values, which are cells, are counted and never quoted.
"""

from typing import Any

from oracle_ui.datasets.models import Column
from oracle_ui.wording import counted


def setting_difference(field: str, old: Any, new: Any) -> str:
    return f"{field.replace('_', ' ')} from {_shown(old)} to {_shown(new)}"


def column_differences(old: Column, new: Column) -> list[str]:
    settings = {
        "kind": (old.kind, new.kind),
        "use": (old.use, new.use),
        "display name": (old.title, new.title),
        "unit": (old.unit, new.unit),
    }
    if old.format.convention and new.format.convention and old.kind == new.kind:
        settings["reading"] = (old.format.convention, new.format.convention)
    elif new.format.convention:
        settings["reading"] = ("", new.format.convention)
    found = [setting_difference(name, *pair) for name, pair in settings.items() if pair[0] != pair[1]]
    found += _added_and_removed(old.format.missing_codes, new.format.missing_codes, "missing code")
    if old.format.levels and new.format.levels:
        found += _value_differences(old, new)
    return found


def _value_differences(old: Column, new: Column) -> list[str]:
    before, after = old.format.levels, new.format.levels
    found = _added_and_removed(before, after, "value")
    shared = set(before) & set(after)
    if [value for value in before if value in shared] != [value for value in after if value in shared]:
        found.append("values reordered")
    if renamed := sum(old.value_names.get(value) != new.value_names.get(value) for value in after):
        found.append(f"{counted(renamed, 'value')} renamed")
    return found


def _added_and_removed(before: tuple[str, ...], after: tuple[str, ...], noun: str) -> list[str]:
    counts = {"added": len(set(after) - set(before)), "removed": len(set(before) - set(after))}
    return [f"{counted(count, noun)} {verb}" for verb, count in counts.items() if count]


def _shown(value: Any) -> str:
    if isinstance(value, int | float):  # every number among the settings is a share
        return f"{100 * value:g}%"
    return f"“{value}”" if value else "nothing"
