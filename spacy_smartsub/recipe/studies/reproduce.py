"""The source's experiments on our pipeline, with its published figures beside ours."""

import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from ...annotation.explanation import write_records
from ...display.html import display_record, render_records
from ...evaluation.shortcuts import score_shortcuts
from ...evaluation.study import Study
from ...evaluation.tables import cell, comparison_tables, shortcut_tables, table
from ...explainer.pipe import Explainer
from ...explainer.scoring.engine import score_tasks
from ...explainer.scoring.recording import make_records
from ...explainer.settings import Settings
from ...runtime.extras import require
from ...storage.outputs import atomic, write_text

SENTENCE = "The mutant protein is rapidly degraded by nuclear enzymes."
PUBLISHED_SETTINGS = {
    f"{hypothesis}, {pooling}, {similarity}": Settings(
        "original", hypothesis=hypothesis, pooling=pooling, similarity=similarity
    )
    for hypothesis, pooling, similarity in product(
        ("opposite", "unrelated"), ("sum", "mean"), ("cosine", "cosine_module")
    )
}
# Honesty as Tuan-Nguyen's group published it, for BioBERT on a random split.
PUBLISHED = dict(
    zip(PUBLISHED_SETTINGS, (0.715, 0.724, 0.727, 0.738, 0.778, 0.782, 0.776, 0.780), strict=True)
)
PUBLISHED |= {"delete": 0.583, "mask": 0.576, "lime": 0.574, "shap": 0.686}
CHEAP = {
    name: Settings(name, max_changes=0)
    for name in ("smart", "original", "random", "delete", "mask", "attention")
}


@dataclass(frozen=True)
class Sizes:
    honesty: int
    removal: int
    # Sentences for LIME, SHAP and Shapley, and for the planted shortcuts.
    subsample: int
    lime_samples: int


def all_methods(sizes: Sizes) -> dict[str, Settings]:
    lime = Settings("lime", samples=sizes.lime_samples)
    return {
        **CHEAP,
        "smart, backdrop 0.5": Settings(backdrop=0.5, max_changes=0),
        "shapley": Settings("shapley"),
        "lime": lime,
        "shap": Settings("shap"),
    }


def reproduce(study: Study, explainer: Explainer, sizes: Sizes, output: Path) -> str:
    """Write results.json, tables.md, heatmap.html and smart_brier.png. RETURNS: the tables."""
    for module, extra in (("matplotlib", "plots"), ("lime", "peers"), ("shap", "peers")):
        require(module, extra=extra, purpose="`smartsub reproduce`")
    methods = all_methods(sizes)
    result = {
        "main": study.compare(CHEAP, honesty=sizes.honesty, removal=sizes.removal),
        "variants": {
            name: study.honesty(name, settings, sizes.honesty)
            for name, settings in PUBLISHED_SETTINGS.items()
        },
        "subsample": study.compare(methods, honesty=sizes.subsample, removal=sizes.subsample),
        "shortcuts": score_shortcuts(study, methods, sizes.subsample),
    }
    text = "\n".join(
        [
            "## The published figures and ours\n",
            _published_table(result),
            "## The main sample\n",
            comparison_tables(result["main"]),
            "## The subsample, with LIME, SHAP and Shapley\n",
            comparison_tables(result["subsample"]),
            "## Planted shortcuts\n",
            shortcut_tables(result["shortcuts"]),
        ]
    )
    write_text(output / "results.json", json.dumps({"format": 1, **result}, indent=1))
    write_text(output / "tables.md", text)
    write_text(output / "heatmap.html", _heat_map(explainer, methods))
    _plot(result["main"]["honesty"], output / "smart_brier.png")
    return text


def _published_table(result: dict[str, Any]) -> str:
    rows = []
    for name, published in PUBLISHED.items():
        part = result["subsample" if name in ("lime", "shap") else "main"]
        measured = result["variants"].get(name) or part["honesty"][name]
        size = part["sentences"]["honesty"]
        rows.append(
            [
                name,
                f"{published:.3f}",
                cell(measured["honesty"]),
                cell(measured["honesty_abs"]),
                size,
                measured["subsets"],
            ]
        )
    return table(
        ["Method", "Published Honesty", "Ours", "Ours, abs(Impact)", "Sentences", "Subsets"], rows
    )


def _heat_map(explainer: Explainer, methods: dict[str, Settings]) -> str:
    doc = explainer.nlp(SENTENCE, disable=[explainer.name])
    for name, settings in methods.items():
        runner = explainer.runner(settings)
        tasks = explainer.tasks(doc, runner)
        pairs = zip(tasks, score_tasks(tasks, runner), strict=True)
        records = [
            r
            for task, scores in pairs
            for r in make_records(task, scores, settings.to_dict(), explainer.target)
        ]
        write_records(doc, name, records)
    return render_records([display_record(doc)])


def _plot(results: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    shown = {name: measured for name, measured in results.items() if name != "attention"}
    figure = Figure(figsize=(2.6 * len(shown), 3), layout="constrained")
    axes = figure.subplots(1, len(shown), sharex=True, sharey=True)
    for axis, (name, measured) in zip(axes, shown.items(), strict=True):
        axis.scatter(
            [p[1] for p in measured["points"]], [p[0] for p in measured["points"]], s=14, alpha=0.7
        )
        axis.set_title(f"{name}\nHonesty {cell(measured['honesty'])}", fontsize=10)
        axis.set_xlabel("1 − Brier")
    axes[0].set_ylabel("Smart")
    with atomic(path) as partial:
        figure.savefig(partial, format="png", dpi=110)
