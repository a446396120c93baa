"""Population against generation."""

from collections.abc import Sequence
from typing import BinaryIO

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator


def write_chart(
    samples: Sequence[tuple[int, int]], title: str, description: str, file: BinaryIO, kind: str
) -> None:
    figure = Figure(figsize=(7, 3.8), dpi=130, layout="constrained")
    axes = figure.subplots()
    marker = "." if len(samples) < 50 else ""
    generations, populations = np.array(samples, float).T  # they may be beyond 64 bits
    axes.plot(generations, populations, color="#0072b2", linewidth=1.2, marker=marker)
    axes.set(xlabel="generation", ylabel="live cells", title=title, ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        axis.set_major_formatter("{x:,.0f}")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    figure.savefig(file, format=kind, metadata={"Description": description})
