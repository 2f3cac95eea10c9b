"""The corpora from which the shipped models learn events and status."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...corpus.formats.docbin import read_docbin
from ...runtime.progress import Progress
from ...srl.component import SemanticRoleLabeller
from ...text.trees import Node
from ..data.constructions import make_constructions
from ..data.event_sentences import bionlp_events, epigenetics_events, forget_events, genia_events
from ..data.tree_sentences import TREEBANKS, take_trees
from .event_labels import add_participants, doubt_unmarked, likely_triggers
from .model_labels import label_freely
from .status_labels import add_statuses, has_cue

_GOLD = ("ewt", "masc", "frames", "pasbio")
# Of the articles' sentences that have no word of denial or doubt, this share is used.
_PLAIN_SHARE = 0.25


def event_corpora(
    nlp: Language,
    srl: SemanticRoleLabeller,
    data: Path,
    corpus: Path,
    *,
    words: Mapping[str, float],
    scale: float,
    held_out: list[str],
    label_trees: Callable[[Sequence[tuple[Node, Doc]]], None],
    progress: Progress,
) -> Iterator[tuple[str, list[Doc]]]:
    """Each corpus by its name. words: the most to take from each source."""
    parsed = {
        "genia": genia_events(data, nlp.vocab),
        "craft": _shuffled(list(TREEBANKS["craft"](data / "craft", nlp.vocab))),
    }
    articles = _shuffled(list(read_docbin(corpus / "unlabelled" / "articles.spacy", nlp.vocab)))
    generator = random.Random(0)
    unparsed = {
        "bionlp": bionlp_events(data, nlp),
        "epigenetics": epigenetics_events(data, nlp),
        "articles": (d for d in articles if has_cue(d) or generator.random() < _PLAIN_SHARE),
    }
    sets: dict[str, list[Doc]] = {}
    for name, source in parsed.items():
        label_trees(items := take_trees(source, words[name] * scale, held_out))
        sets[name] = [doc for _, doc in items]
    for name, docs in unparsed.items():
        taken = take_trees(((None, doc) for doc in docs), words[name] * scale, held_out)
        sets[name] = [doc for _, doc in taken]
        label_freely(srl, sets[name], progress=progress)
    marked = [sets[name] for name in ("genia", "bionlp", "epigenetics")]
    add_participants([doc for docs in marked for doc in docs])
    likely = set().union(*map(likely_triggers, marked))
    for doc in (doc for docs in sets.values() for doc in docs):
        doubt_unmarked(doc, likely)
    sets |= {n: list(read_docbin(corpus / "train" / f"{n}.spacy", nlp.vocab)) for n in _GOLD}
    for name, members in sets.items():
        yield name, [forget_events(add_statuses(doc)) for doc in members]
    sources = (doc for name in sets.keys() - {"pasbio"} for doc in sets[name])
    yield "constructions", list(make_constructions(sorted(sources, key=str), nlp, scale))


def _shuffled(items: list) -> list:
    return random.Random(0).sample(items, len(items))
