"""What merging two labels would cost, for an admin to see before they do it."""

from dataclasses import dataclass

from oracle_ui.datasets.labels import merge_target
from oracle_ui.datasets.models import Label, Membership
from oracle_ui.labeling.history import Entry, Reader


@dataclass(frozen=True)
class MergePreview:
    label: Label
    into: Label
    answers: int  # that count now
    set_aside: list[Entry]
    drops_known_rate: bool


def preview_merge(member: Membership, label: Label, into: str | int) -> MergePreview:
    reader = Reader(member)
    target = merge_target(member.dataset, label, into)
    merged = reader.setup.after_merging(label, target)
    in_force = reader.setup.answers_in_force()
    lost = reader.entries_by_id(answer.id for answer in in_force if merged.suspension(answer))
    drops_known_rate = bool(label.known_rate or target.known_rate) and not merged.labels[target.id].known_rate
    return MergePreview(label, target, len(in_force), list(lost.values()), drops_known_rate)
