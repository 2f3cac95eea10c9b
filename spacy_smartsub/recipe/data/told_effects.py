"""Made-up findings, in wordings that the corpora seldom mark a cause in. Model-written."""

import random
from dataclasses import dataclass

_MOLECULES = "TP53 MYC STAT3 ERK2 JNK1 SIRT1 BRCA1 NOTCH1 SMAD4 CDK2".split()
_DRUGS = "atenolol ibuprofen melatonin heparin insulin amoxicillin simvastatin iron".split()
_ILLS = "bleeding headache pneumonia anaemia vomiting hypertension stroke".split()
_GOODS = "survival strength mobility adherence appetite".split()
_SUBJECTS = "patients children women rats infants".split()
# Each with the effect of the first term, A, on the second, B.
_OF_MOLECULES = {
    "{A}-deficient cells had less {B} expression.": 1,
    "{A}-null mice had higher {B} activity.": -1,
    "Cells lacking {A} showed lower {B} levels.": 1,
    "{A}-overexpressing cells had more {B} phosphorylation.": 1,
}
_OF_ILLS = {
    "{A} protects {who} from {B}.": -1,
    "{A} protected against {B}.": -1,
    "{who} given {A} had more {B} than controls.": 1,
    "{B} fell by half with {A}.": -1,
}
_OF_GOODS = {
    "{A} was superior to placebo in terms of {B}.": 1,
    "{A} was inferior to surgery with respect to {B}.": -1,
    "{who} receiving {A} had greater {B}.": 1,
}
_REPEATS = 6


@dataclass(frozen=True)
class ToldEffect:
    text: str
    cause: str
    target: str
    sign: int


def told_effects() -> list[ToldEffect]:
    generator, told = random.Random(0), []
    for patterns, causes, targets in (
        (_OF_MOLECULES, _MOLECULES, _MOLECULES),
        (_OF_ILLS, _DRUGS, _ILLS),
        (_OF_GOODS, _DRUGS, _GOODS),
    ):
        for pattern, sign in [*patterns.items()] * _REPEATS:
            cause = generator.choice(causes)
            target = generator.choice([word for word in targets if word != cause])
            text = pattern.format(A=cause, B=target, who=generator.choice(_SUBJECTS))
            told.append(ToldEffect(text[0].upper() + text[1:], cause.lower(), target.lower(), sign))
    return told
