"""The accuracy of a pipeline's frames on annotated Docs."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..annotation.frames import FRAMES_KEY, GOLD_KEY, Frame, is_complete, read_frames
from ..corpus.examples import copy_tokens, name_predicates
from ..corpus.families import family_of
from ..runtime.progress import Progress, silent
from ..srl.scorer import Counts, count_matches, precision_recall_f
from .bootstrap import estimate


def gold_frames(doc: Doc) -> list[Frame]:
    """Gold is in `srl_gold`, or in `srl` as in training data."""
    return read_frames(doc, key=GOLD_KEY if GOLD_KEY in doc.spans else FRAMES_KEY)


def score_accuracy(
    nlp: Language, docs: Sequence[Doc], *, predicates_given: bool, progress: Progress = silent
) -> dict[str, Any]:
    """Exact-span scores, with intervals.

    predicates_given: use the gold tokens, sentences and predicates; otherwise start from raw text.
    """
    golds = [gold_frames(doc) for doc in docs]
    inputs = (
        name_predicates(copy_tokens(doc), gold) if predicates_given else nlp.make_doc(doc.text)
        for doc, gold in zip(docs, golds, strict=True)
    )
    label = "Predicates given" if predicates_given else "End to end"
    outputs = progress(nlp.pipe(inputs, batch_size=256), len(docs), label)
    counts = [
        count_matches(read_frames(output), gold, complete=is_complete(doc))
        for doc, gold, output in zip(docs, golds, outputs, strict=True)
    ]
    families = [family_of(doc) for doc in docs]
    totals: Counts = Counts()
    for doc_counts in counts:
        totals.update(doc_counts)

    def summarise(what: str) -> dict[str, Any]:
        table = np.array([[c[what, key] for key in ("right", "predicted", "gold")] for c in counts])

        def f_score(rows: np.ndarray) -> float:
            right, predicted, gold = table[rows].sum(axis=0)
            return 2 * right / (predicted + gold)

        scores = precision_recall_f(totals, what)
        interval = estimate(families, f_score)
        return {
            **interval,
            "precision": scores["p"],
            "recall": scores["r"],
            "n": totals[what, "gold"],
        }

    roles = sorted({what for what, _ in totals if what.startswith("role:")})
    result = {"argument": summarise("argument"), "sense": summarise("sense")}
    if not predicates_given:
        result["predicate"] = summarise("predicate")
    return {**result, "roles": {role.removeprefix("role:"): summarise(role) for role in roles}}
