"""Figures in words, for services and templates alike."""


def percent(share: float | None) -> str:
    """Round to whole percents, but never to a 0% or a 100% that isn't one."""
    if share is None:
        return "–"
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
