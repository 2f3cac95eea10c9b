"""The status of training frames. People's marks decide where there are any.

The rest is model-labelled, by rules that answer only in plain cases. A frame that no rule is sure
of gets no status, and the model learns it from the people's events.
"""

import re
from collections.abc import Sequence

from spacy.tokens import Doc, Span

from ...annotation.frames import ASKED, DENIED, HEDGED, STATED, Frame, read_frames, write_frames
from ..data.event_sentences import SentenceEvent
from .event_labels import events_by_frame

_DENYING = (
    "no|not|n't|never|n?either|nor|non.*|none|nobody|nothing|cannot|without|fail.*|lack.*|absen.*"
    "|un(able|affected|altered|changed|detect.*|related|likely)|in(ability|capable|effective|"
    "dependent.*|sufficient|significant)|little|hardly|barely|scarcely|den(y|ie.*)|refus.*|"
    "similar|comparable|rather|instead|except|normal|regardless|irrespective"
)
_HEDGING = (
    "may|might|could|would|should|maybe|perhaps|possib.*|probab.*|presum.*|apparent.*|likely|"
    "appear.*|seem.*|suggest.*|indicat.*|impl(y|ie.*|icat.*)|potential.*|putative.*|propos.*|"
    "speculat.*|suspect.*|believ.*|think.*|thought|guess.*|suppos.*|assum.*|predict.*|expect.*|"
    "alleged.*|reported(ly)?|tend.*|trend.*|doubt.*|hope.*|wish.*|want.*|try.*|tried|plan.*"
)
_ASKING = (
    "\\?|whether|if|unless|how|why|ask.*|wonder.*|question.*|hypothes.*|investigat.*|examin.*|"
    "determine|test(ed)?|stud(y|ied)|analy[sz].*|assess.*|evaluat.*|explor.*|elucidat.*|clarify|"
    "measured|monitored|compare|aim.*|sought|understand.*|unknown|unclear|address.*|verify"
)
_CUE = re.compile(f"{_DENYING}|{_HEDGING}|{_ASKING}")
_NEAREST = re.compile(f"(?P<{HEDGED}>{_HEDGING})|(?P<{ASKED}>{_ASKING})")
_UNSURE_ADVERBS = frozenset("perhaps maybe possibly probably presumably apparently".split())
# What a plainly stated verb or adjective does to the clause that it takes.
_GOVERNING = {"fail": DENIED, "unable": DENIED, "appear": HEDGED, "seem": HEDGED}
_GOVERNING |= {"suspect": HEDGED, "speculate": HEDGED, "hypothesize": ASKED}


def has_cue(words: Doc | Span) -> bool:
    """Whether any word could deny, hedge or ask."""
    return any(_CUE.fullmatch(token.lower_) for token in words)


def add_statuses(doc: Doc) -> Doc:
    """doc: one sentence."""
    frames, is_plain = read_frames(doc), not has_cue(doc)
    statuses = [
        _marked(frame, events) if events else STATED if is_plain else _by_rule(frame, frames)
        for frame, events in zip(frames, events_by_frame(doc, frames), strict=True)
    ]
    write_frames(doc, map(Frame.with_status, frames, statuses))
    return doc


def _marked(frame: Frame, events: Sequence[SentenceEvent]) -> str:
    if any(event.denied for event in events):
        return DENIED
    if not any(event.uncertain for event in events):
        return STATED
    # People did not tell hedged from asked. The nearest cue does, and one before counts for more.
    doc, start = frame.predicate.doc, frame.predicate.start
    if any(token.lower_ == "whether" for token in doc[:start]):
        return ASKED
    tokens = sorted(doc, key=lambda token: max(start - token.i, 3 * (token.i - start)))
    cues = (_NEAREST.fullmatch(token.lower_) for token in tokens)
    return next((HEDGED if cue[HEDGED] else ASKED for cue in cues if cue), ASKED)


def _by_rule(frame: Frame, frames: Sequence[Frame]) -> str | None:
    if frame.auxiliary:
        return None
    verb, doc = frame.predicate, frame.predicate.doc
    modifiers = {(a.role, a.span.text.lower()) for a in frame.arguments}
    modals = {word for role, word in modifiers if role == "ARGM-MOD"}
    is_verb = verb[-1].tag_.startswith("VB")
    is_relative = any(a.role.startswith("R-") for a in frame.arguments)
    holders = [
        (other, a.span)
        for other in frames
        for a in other.arguments
        if other is not frame and a.span.start <= verb.start < a.span.end
    ]
    above, clause = min(holders, key=lambda pair: len(pair[1]), default=(None, None))
    # The frame is what the clause says, and no description of something in it.
    is_main = is_verb and not is_relative and (clause is None or frame.extent[1] >= clause.end - 1)
    is_main = is_main and doc[max(verb.start - 1, 0)].text != "-"
    if is_main and clause is not None and clause[0].lower_ == "whether":
        return ASKED if frame.extent[0] <= clause.start + 1 else None
    if doc[-1].text == "?":
        return ASKED if is_main and clause is None else None
    if modals & {"may", "might"} or {word for _, word in modifiers} & _UNSURE_ADVERBS:
        return None if _is_negated(frame) else HEDGED
    if _is_negated(frame):
        is_conditional = any(t.lower_ in ("if", "whether", "unless") for t in doc[: verb.start])
        return None if is_conditional else DENIED
    if is_main and above is not None and above.lemma in _GOVERNING and clause is not None:
        is_complement = clause[0].lower_ in ("to", "that") and clause.start > above.predicate.start
        if is_complement and not _is_negated(above):
            return _GOVERNING[above.lemma]
    if has_cue(doc[max(frame.extent[0] - 2, 0) : verb.end + 2]):
        return None
    is_subject = above is not None and verb.start < above.predicate.start
    is_plain_subject = is_subject and above is not None and _is_negated(above)
    is_description = is_relative or (is_verb and doc[max(verb.start - 1, 0)].text == "-")
    is_top = is_verb and clause is None and not has_cue(doc[: verb.start])
    takes_clause = frame.lemma in _GOVERNING or not has_cue(doc[verb.start : frame.extent[1]])
    return (
        STATED
        if is_description or (is_top and takes_clause) or (is_plain_subject and is_verb)
        else None
    )


def _is_negated(frame: Frame) -> bool:
    doc = frame.predicate.doc
    for argument in frame.arguments:
        first, following = argument.span[0], doc[argument.span.end : argument.span.end + 1]
        if argument.role == "ARGM-NEG" and following.text not in ("only", "just", "merely"):
            return True
        # "NO" is nitric oxide.
        is_nothing = first.text in ("no", "No", "none", "None", "neither", "Neither", "nobody")
        if is_nothing and argument.role in ("ARG0", "ARG1") and len(argument.span) < 12:
            return argument.span[-1].tag_ != "RB"
    return False
