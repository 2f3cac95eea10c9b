"""How biomedical prose uses some rolesets, which web text does not teach. Model-written.

Every number is the frame file's own: genes are not uttered (express.01), and what is induced is
an action, and no person.
"""

import re
from collections.abc import Collection, Mapping, Sequence

from .slots import Slot

# The frame files call an enzyme an instrument, though it is what a sentence says acts.
ENZYME = re.compile("instrument.*enzyme")
_PEOPLE = frozenset("i we you he she they our my who".split())
_CLINICAL = re.compile("patient|subject|disease|clinic|therap|women|children")
_GENES = re.compile("(trans)?genes?|alleles?")
_RESIDUES = frozenset("tyrosine serine threonine lysine arginine tyr ser thr".split())
_ACTING = ("subject", "agent", "by", "oblique")
# A sense -> the one that is meant, and the places that show the first to be right after all.
_MEANT = {
    "express.01": ("express.03", ("as",)),
    "express.02": ("express.03", ()),
    "binding.07": ("bind.01", ()),
    "bind.02": ("bind.01", ("infinitive",)),
    "induct.02": ("induce.01", ()),
    "treat.01": ("treat.04", ("as",)),
    "treat.03": ("treat.04", ("for",)),
    "lead.02": ("lead.03", ("object",)),
    "differentiate.101": ("differentiate.01", ("between",)),
}
_CHANGES = "alter.01 change.01 decrease.01 delay.01 elevate.01 increase.01 reduce.01 shift.01"
# A sense -> a place -> its role numbers, the likeliest first. "before" is the noun before a noun.
_NUMBERS: dict[str, dict[str, str]] = {
    "express.03": {"object": "2", "of": "2", "subject": "3", "in": "3", "by": "3", "agent": "3"},
    "induce.01": {"object": "21", "of": "2", "infinitive": "2", **dict.fromkeys(_ACTING, "0")},
    "bind.01": {
        **dict.fromkeys(("subject", "agent", "by", "of"), "1"),
        **dict.fromkeys(("object", "before"), "21"),
        **dict.fromkeys(("to", "with", "oblique"), "2"),
    },
    "treat.04": dict.fromkeys(("with", "oblique", "before"), "2"),
    "specific.02": {"subject": "1", **dict.fromkeys(("to", "for", "oblique"), "2")},
    "signal.07": {"before": "0"},
    "activity.06": {"of": "0"},
}


def meant_sense(sense: str, word: str, slots: Sequence[Slot], words: Sequence[str]) -> str:
    """word: the predicate. words: its sentence."""
    if word == "specific":
        return "specific.02"
    meant, unless = _MEANT.get(sense, (sense, ()))
    is_clinical = sense == "treat.03" and _CLINICAL.search(" ".join(words).lower())
    return sense if is_clinical or any(slot.place in unless for slot in slots) else meant


def usual_roles(
    sense: str,
    places: Sequence[str],
    words: Collection[str],
    descriptions: Mapping[str, str],
    *,
    clausal: bool,
) -> list[str]:
    """The roles of a slot with these words, the likeliest first; empty where a model must judge.

    places: the slot's, the most specific first.
    """
    if len(words) == 1 and _PEOPLE.intersection(words):
        return []
    if "non" in words and len(words) == 1:
        return ["ARGM-NEG"]
    numbers = dict(_NUMBERS.get(sense, {}))
    if not clausal and sense in _CHANGES.split():
        numbers["in"] = "1"
    if ENZYME.search(descriptions.get("ARG2", "")):
        if "subject" in places and not clausal and _RESIDUES.intersection(words):
            return ["ARGM-LOC"]  # "tyrosine phosphorylation of STAT1"
        numbers |= dict.fromkeys(_ACTING, "2")
    usual = next((numbers[place] for place in places if place in numbers), "")
    if sense == "express.03" and usual == "2" and any(map(_GENES.fullmatch, words)):
        usual = "1"
    return [f"ARG{number}" for number in usual]
