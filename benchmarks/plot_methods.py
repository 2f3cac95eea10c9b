"""Each method's time against its score under fluent edits.

python benchmarks/plot_methods.py results/faithfulness.json docs/images/methods.png
"""

import json
from argparse import ArgumentParser
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("picture")
    options = parser.parse_args()
    edits = json.loads(options.results.read_text("utf-8"))["methods"]["edits"]
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for name, result in edits.items():
        value, low, high = (100 * result["changed"][key] for key in ("value", "low", "high"))
        if "seconds" in result:
            colour = "tab:blue" if name.startswith(("smart", "fluent")) else "dimgrey"
            errors = [[value - low], [high - value]]
            axes.errorbar(result["seconds"], value, errors, fmt="o", color=colour, capsize=3)
            axes.annotate(name, (result["seconds"], value), (6, -3), textcoords="offset points")
        elif name.startswith("first"):
            axes.axhline(value, color="grey", linestyle=":", label="the span's first word")
    axes.set(xscale="log", xlabel="CPU seconds a sentence", ylabel="Top word changes the span, %")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.margins(x=0.15)
    axes.legend(frameon=False, loc="lower center")
    figure.savefig(options.picture, dpi=110)


if __name__ == "__main__":
    main()
