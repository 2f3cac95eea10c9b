"""Model-labelled biomedical sentences, made from templates.

The public corpora have few sentences like "Akt inhibits apoptosis", with a bare name as the subject
and a verb that could be a plural noun, and few examples of PASBio's later roles.
"""

import random
import re
import string
from collections.abc import Iterator

from spacy.language import Language
from spacy.tokens import Doc

from ...annotation.frames import make_frame, write_frames
from ...text.inflection import inflect

_VERBS = (
    "activate suppress promote induce regulate reduce enhance prevent trigger limit delay control "
    "damage target stimulate impair cleave degrade recruit stabilize repress attenuate restore "
    "slow boost lower shape drive mediate modulate disable halt mark mimic protect sense support"
).split()
# The PASBio verbs that take ARG0 as the subject and ARG1 as the object.
_PASBIO_VERBS = (
    "abolish alter block catalyse decrease disrupt encode generate recognize skip".split()
)
# Digits are roles. The verb is active (V) or passive (P).
_PASBIO_PATTERNS = {
    "alter.01": ["0 V 1 to 2", "0 V 1 from 3 to 2", "1 P in 4"],
    "confer.01": ["0 V 1 to 2", "0 V 1 on 2"],
    "decrease.01": ["0 V 1 in 2"],
    "decrease.02": ["0 V in 1"],
    "delete.01": ["1 P from 2", "0 V 1 from 2"],
    "eliminate.01": ["0 V 1 from 2", "1 P from 2"],
    "express.01": ["0 P in 2", "2 V 0"],
    "initiate.01": ["0 V 1 at 2", "1 P by 0 in 3"],
    "lead.01": ["0 V to 2"],
    "lose.01": ["0 V 1", "1 P after 2"],
    "proliferate.01": ["0 V in 2"],
    "result.01": ["0 V in 1", "1 V from 0"],
    "splice.01": ["0 P in 3", "0 P to give 2"],
    "splice.02": ["1 P out of 0", "2 V out 1 from 0", "1 P out in 2"],
    "transcribe.01": ["1 P from 2", "1 P in 4", "1 P into 3", "0 V 1 in 4"],
    "transform.01": ["0 V 1 into 2", "1 P by 0"],
    "transform.02": ["0 P into 1", "1 P with 0"],
    "translate.01": ["0 P from 1", "1 P in 2"],
    "translate.02": ["0 V 2 into 1", "0 V 2 to 1"],
    "translate.03": ["0 V into 1"],
    "truncate.01": ["0 V 1 at 3", "1 P at 3"],
}
_THINGS = (
    "insulin leptin cortisol ethanol nicotine sodium lithium collagen keratin cadherin dynein "
    "hypoxia glucose oxygen light noise salt sugar vitamin steroid opioid antibiotic cytokine "
    "neuron liver bone muscle plaque vessel membrane ribosome telomere promoter transcript ligand"
).split()
_HEADS = (
    "use intake loss exposure uptake release growth repair function entry turnover signalling"
).split()
_COUNTED = "cells genes fibres vesicles mice seedlings transcripts domains peptides tissues".split()
_ADJECTIVES = "mutant human hepatic viral early chronic soluble embryonic bacterial second".split()
_OPENERS = [
    "",
    "",
    "",
    "",
    "Moreover, ",
    "We found that ",
    "These data show that ",
    "As expected, ",
]
_ASIDES = ["", "", "", "", "", ", by contrast,", ", which lacks a tail,"]
_ENDINGS = [
    ".",
    ".",
    ".",
    ".",
    "",
    " (Figure 2).",
    ", as reported before.",
    "; the reason is unclear.",
]


def make_template_docs(nlp: Language, count: int = 8000) -> Iterator[Doc]:
    """Partly annotated: a noun such as "growth" has no frame here, and stays unknown."""
    generator = random.Random(0)
    for _ in range(count):
        inventory, sense, lemma, pattern = _choose_pattern(generator)
        text, spans = generator.choice(_OPENERS), []
        for i, slot in enumerate(pattern.split()):
            for label, words in _fill(slot, lemma, generator):
                spans.append((label, len(text), len(text) + len(words)))
                text += words + (generator.choice(_ASIDES) if i == 0 else "") + " "
        doc = nlp.make_doc(text[0].upper() + text[1:-1] + generator.choice(_ENDINGS))
        arguments = []
        for label, start, end in spans:
            span = doc.char_span(start, end, alignment_mode="expand")
            assert span is not None
            if label.startswith("VB"):
                predicate = (span.start, span.end)
                span[0].pos_, span[0].tag_ = "VERB", label
            elif label and (inventory, label) != ("pasbio", "ARGM-MOD"):
                # PropBank keeps the "by" of an agent in its span, and PASBio leaves it out.
                has_by = inventory == "propbank" and span.start and doc[span.start - 1].text == "by"
                arguments.append((label, span.start - bool(has_by), span.end))
        write_frames(doc, [make_frame(doc, predicate, arguments, sense=sense, inventory=inventory)])
        yield doc


def _choose_pattern(generator: random.Random) -> tuple[str, str | None, str, str]:
    """RETURNS: the inventory, sense, lemma and pattern."""
    draw, plain = generator.random(), generator.choice(["0 V 1"] * 4 + ["1 P by 0"])
    if draw < 0.35:
        return "propbank", None, generator.choice(_VERBS), plain
    if draw < 0.6:
        lemma = generator.choice(_PASBIO_VERBS)
        return "pasbio", f"{lemma}.01", lemma, plain
    sense = generator.choice(list(_PASBIO_PATTERNS))
    return "pasbio", sense, sense.partition(".")[0], generator.choice(_PASBIO_PATTERNS[sense])


def _fill(slot: str, lemma: str, generator: random.Random) -> list[tuple[str, str]]:
    """RETURNS: (label, words); a verb's label is its tag."""
    if slot.isdigit():
        return [(f"ARG{slot}", _noun_phrase(generator))]
    if slot not in ("V", "P"):
        return [("", slot)]
    negation = [("ARGM-NEG", "not")] * (generator.random() < 0.12)
    if slot == "P":
        return [("", generator.choice(["is", "was"])), *negation, ("VBN", inflect(lemma, "VBN"))]
    if negation:
        return [("", generator.choice(["does", "did"])), *negation, ("VB", lemma)]
    tag = generator.choice(["VBZ"] * 5 + ["VBD", "VB"])
    return [("ARGM-MOD", "may")] * (tag == "VB") + [(tag, inflect(lemma, tag))]


def _noun_phrase(generator: random.Random) -> str:
    letters = "".join(generator.choices(string.ascii_uppercase, k=generator.randint(2, 4)))
    name = generator.choice([letters, letters.title()]) + generator.choice(
        ["", "1", "2", "7", "13"]
    )
    words = {"N": [name], "T": _THINGS, "H": _HEADS, "C": _COUNTED, "A": _ADJECTIVES}
    shape = generator.choice(
        [
            "N",
            "N",
            "T",
            "T",
            "T H",
            "T H",
            "N H",
            "A T",
            "the A T",
            "the N T",
            "H of N",
            "the H of A C",
        ]
        + ["A T H", "a T of A C", "N and T", "the T of the N T"]
    )
    return re.sub("[NTHCA]", lambda slot: generator.choice(words[slot[0]]), shape)
