"""Draws the chart of docs/performance.md from the JSON of gpu_bench.py and gpu_sweep.py."""

import argparse
import json
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

OURS, PEER, THIRD = "#0072b2", "#e69f00", "#009e73"


def draw_workloads(axes: Axes, workloads: dict[str, dict[str, float]]) -> None:
    for row, times in enumerate(workloads.values()):
        peer = min(times.keys() - {"Warplens", "copy"}, key=times.__getitem__)
        for name, shift, colour in (("Warplens", -0.2, OURS), (peer, 0.2, PEER)):
            label = ("Warplens" if colour == OURS else "Fastest peer") if row == 0 else None
            bar = axes.barh(
                row + shift, times[name] / times["copy"], 0.4, color=colour, label=label
            )
            if colour == PEER:
                axes.bar_label(bar, [name], padding=3, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(workloads)), list(workloads))
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.set(title="Named workloads", xlabel="Time, in copies of the same bytes (less is better)")
    axes.legend(loc="upper right", frameon=False)


def draw_sweep(axes: Axes, path: Path) -> None:
    rows = [row for row in json.loads(path.read_text()) if row["peers"]]
    for kind, colour, marker in (("warp", OURS, "o"), ("grid", PEER, "s"), ("slice", THIRD, "^")):
        mine = [row for row in rows if row["case"].startswith(kind)]
        speedups = [min(row["peers"].values()) / row["ours"] for row in mine]
        pixels = [row["pixels"] for row in mine]
        axes.scatter(pixels, speedups, 14, colour, marker=marker, label=kind.title(), alpha=0.8)
    axes.axhline(1, color="black", linewidth=0.8)
    axes.set(xscale="log", yscale="log", title="The sweep", xlabel="Output pixels")
    axes.set_ylabel("Speed-up over the fastest peer")
    axes.set_yticks(
        [1, 2, 5, 10, 20], [f"{times}\N{MULTIPLICATION SIGN}" for times in (1, 2, 5, 10, 20)]
    )
    # Room for the legend above the points.
    axes.set_ylim(top=1.3 * axes.get_ylim()[1])
    axes.legend(loc="upper center", ncols=3, frameon=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("workloads", "sweep", "picture"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    figure = Figure((11, 4.6), layout="constrained")
    left, right = figure.subplots(1, 2)
    draw_workloads(left, json.loads(arguments.workloads.read_text()))
    draw_sweep(right, arguments.sweep)
    figure.savefig(arguments.picture, dpi=100)


if __name__ == "__main__":
    main()
