"""Series as bars for templates/insights/_plot.html to draw."""

from collections.abc import Sequence

from oracle_ui.datasets.charts import Bar


def bars_of(values: Sequence[float], top: float, slots: int = 0) -> list[Bar]:
    """Bars higher than `top` are cut off there."""
    width = 100 / max(len(values), slots, 1)
    sizes = (min(max(100 * value / (top or 1), 1.5 * bool(value)), 100) for value in values)
    return [Bar(size, selected=False, start=at * width, width=0.85 * width) for at, size in enumerate(sizes)]
