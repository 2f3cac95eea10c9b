"""Words of value, such as "improves", whose direction depends on whether more is better."""

import re
from dataclasses import replace

from spacy.tokens import Span

from .phrases import first_phrase
from .terms import Term

_VALUING = re.compile(r"\b(improv|better|wors|superior|inferior|(posi|nega)tive (effect|impact))")
_ILL = re.compile(
    "symptoms?|pain|depression|anxiety|fatigue|disability|mortality|morbidity|dysfunction|"
    "resistance|dyspnea|stiffness|inflammation|impairments?|deficits?|"
    "recurrence|relapse|complications?|infections?|deaths?|bleeding|loss|insomnia|nausea|"
    "injury|damage|severity|distress|stress|obesity|.*(itis|emia|aemia|osis|pathy)"
)
# Neither more nor less of these is plainly better.
_GAUGES = re.compile("glucose|pressure|weight|cholesterol|lipids?|hba1c|profiles?|time|stay")
_SCORE = re.compile("(score|scoring|scale|rating|rate|intensity|level)s?")


def by_value(word: Span, target: Term) -> Term:
    """Improved pain is less pain, and a delayed time to relapse is a longer one."""
    if word.text.lower().startswith(("delay", "faster", "slower")) and any(
        token.lower_ in ("time", "times") for token in first_phrase(target.span)
    ):
        return replace(target, sign=-target.sign)
    manner = word.doc[max(word.start - 1, 0) : word.end].text.lower()
    if target.process or not _VALUING.search(" ".join((manner, *target.path))):
        return target
    words = [t.lower_ for t in first_phrase(target.span) if not _SCORE.fullmatch(t.lower_)] or [""]
    if _GAUGES.fullmatch(words[-1]) and "survival" not in words:
        return replace(target, sign=0)
    return replace(target, sign=-target.sign) if _ILL.fullmatch(words[-1]) else target
