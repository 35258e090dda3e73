"""The answers in force, as plain text for people to read."""

from django.utils import timezone

from oracle_ui.datasets.models import Membership
from oracle_ui.labeling.history import Entry, Reader, answers_seen_by
from oracle_ui.wording import counted


def rulebook(member: Membership) -> str:
    reader, dataset = Reader(member), member.dataset
    entries = [entry for entry in reader.entries(answers_seen_by(member)) if not entry.set_aside]
    entries.sort(key=lambda entry: (entry.answer.row is not None, -sum(entry.answer.bounds), -entry.answer.matches))
    lines = [f"Rulebook of {dataset}", f"{counted(len(entries), 'answer')}, as of {timezone.now():%Y-%m-%d}"]
    for label in reader.setup.current_labels:
        lines += ["", f"{label}: {label.definition}".removesuffix(": ")]
        sentences = [f"  - {_sentence(entry)}" for entry in entries if entry.counts_as == label]
        lines += sentences or ["  No answer names it."]
    return "\n".join(lines) + "\n"


def _sentence(entry: Entry) -> str:
    answer = entry.answer
    who = f"{answer.expert}, guessing" if answer.is_guess else answer.expert
    if answer.row is not None:
        return f"{entry.text} has {entry.label_words if entry.since else 'it'} ({who})."
    said = answer.share_words.capitalize()
    if entry.since:
        said += f" {entry.label_words}"
    return f"{said}: {entry.text} ({counted(answer.matches, 'record')}; {who})."
