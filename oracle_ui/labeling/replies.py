"""What an expert is told after each step."""

from oracle_ui.labeling.history import Entry

SUPERSEDED = "That had arrived before, and has since been changed or taken back."
NOTHING_TO_UNDO = "There was nothing to undo. The question is your next one."


def saved(said: str, set_aside: str) -> str:
    if set_aside:
        return f"Kept, but it doesn't count: {said}. {set_aside}"
    return f"Saved: {said}."


def undone(said: str, is_new: bool, standing: str = "", set_aside: str = "") -> str:
    opening = f"Undone: {said}." if is_new else f"Already undone: {said}."
    if not standing:
        return f"{opening} No answer stands in its place."
    if set_aside:
        return f"{opening} Your answer is now: {standing}. It doesn't count. {set_aside}"
    return f"{opening} Your answer is now: {standing}."


def skip_undone(subject: str, is_new: bool) -> str:
    opening = "Undone" if is_new else "Already undone"
    return f"{opening}: your “can't say” on {subject}."


def answer_saved(entry: Entry) -> str:
    if entry.answer.saw_label and not entry.set_aside:
        return f"{saved(_said(entry), '')} It doesn't count as a spot check, since you had been shown its label."
    return saved(_said(entry), entry.set_aside)


def answer_undone(entry: Entry, is_new: bool, standing: Entry | None) -> str:
    if standing is None:
        return undone(_said(entry), is_new)
    return undone(_said(entry), is_new, _said(standing), standing.set_aside)


def _said(entry: Entry) -> str:
    if entry.answer.row is None:
        return f"{entry.text} → {entry.answer.share_words} {entry.label_words}"
    return f"{entry.text} → {entry.label_words}"
