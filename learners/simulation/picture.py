"""Learning curves as a picture."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from os import PathLike

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter


def draw_curves(
    path: str | PathLike[str], counts: Sequence[int], curves: Mapping[str, Sequence[float]], baseline: float, title: str
) -> None:
    """Save each strategy's accuracy by number of questions, in the format that the path's suffix names."""
    figure = Figure(figsize=(8, 4.8), layout="constrained")
    axes = figure.subplots()
    for (name, curve), marker in zip(curves.items(), cycle("os^Dv*X")):
        axes.plot(counts, curve, marker=marker, markersize=4, label=name)
    axes.axhline(baseline, color="grey", linestyle=":", label="always the commonest label")
    axes.set_title(title, parse_math=False, loc="left")
    axes.set(xlabel="Questions put to a simulated expert", ylabel="Accuracy on held-out records")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.legend(frameon=False, loc="outside right center")
    figure.savefig(path, dpi=150)
