"""Whether a frame is denied, and under which modal verb it stands."""

from collections.abc import Sequence

from spacy.tokens import Span, Token

from ..annotation.frames import Argument, Frame

_NOT = frozenset("not n't n’t never neither nor no non cannot without".split())
_NO_ONE = frozenset("no neither none nobody nothing".split())
# "failed to bind", "lack of binding"
_DENIALS = frozenset(
    "absence fail failed failing fails failure inability incapable insufficient lack unable "
    "unlikely".split()
)
_MODALS = frozenset("can ca could may might must shall should will wo would".split())
_SPELLED_OUT = {"ca": "can", "wo": "will"}
_BETWEEN = frozenset(
    "able am appear appeared appears are be been being did do does found had has have is known "
    "seem seemed seems shown thought to was were yet -".split()
)


def is_negated(frame: Frame, sentence: Sequence[Frame]) -> bool:
    """A frame inside a denied one counts too: "we found no evidence that A binds B"."""
    if _denies(frame, sentence):
        return True
    verb = frame.predicate
    return any(
        _denies(other, sentence)
        for other in sentence
        for argument in other.arguments
        if other is not frame and argument.role.removeprefix("C-")[3:].isdecimal()
        if argument.span.start <= verb.start < argument.span.end
        if _is_asserted_by(argument.span, frame, other)
    )


def _is_asserted_by(span: Span, frame: Frame, above: Frame) -> bool:
    """Whether the frame is what the span says, and not a description of something in it."""
    if any(argument.role.startswith("R-") for argument in frame.arguments):
        return False
    verb = frame.predicate
    lead = [token.lower_ for token in span.doc[span.start : verb.start]]
    if verb[-1].tag_.startswith("NN"):
        is_head = not {"of", "in", "by", "with", "on"} & set(lead[1:])
        # In "inhibition of X did not kill them", the inhibition took place.
        is_cause = span.end <= above.predicate.start and above.predicate[-1].tag_ != "VBN"
        return is_head and not is_cause
    return bool({"that", "to"} & set(lead))


def _denies(frame: Frame, sentence: Sequence[Frame]) -> bool:
    verb = frame.predicate
    if any(_negates(token) for token in _chain(verb[0])):
        return True
    for argument in frame.arguments:
        first = argument.span[0]
        first = (
            argument.span[1] if first.lower_ in ("by", "in", "of") and argument.span[1:] else first
        )
        if argument.role == "ARGM-NEG":
            if not (_is_not_only(argument.span[-1]) or _is_anothers(argument, frame, sentence)):
                return True
        # "NO" is nitric oxide, and "No." a number.
        elif first.lower_ in _NO_ONE and first.text != "NO":
            return True
    if verb[-1].tag_.startswith("NN"):  # "no significant inhibition", "lack of A binding"
        words = verb.doc[max(0, frame.extent[0] - 2) : verb.start]
        texts = [token.lower_ for token in words if token.text != "NO"]
        return "no" in texts[:2] or (bool(_DENIALS & set(texts[:1])) and "of" in texts[1:2])
    return False


def _is_anothers(negation: Argument, frame: Frame, sentence: Sequence[Frame]) -> bool:
    """In "mice that did not eat died", a model may give the "not" to "died" as well."""

    def is_relative(clause: Frame) -> bool:
        return any(argument.role.startswith("R-") for argument in clause.arguments)

    return not is_relative(frame) and any(
        is_relative(other) and any(a.span == negation.span for a in other.arguments)
        for other in sentence
    )


def _negates(token: Token) -> bool:
    is_word = token.lower_ in _NOT and token.text != "NO"
    return (is_word and not _is_not_only(token)) or token.lower_ in _DENIALS


def _is_not_only(token: Token) -> bool:
    following = token.doc[token.i + 1 : token.i + 2].text.lower()
    return token.lower_ == "not" and following in ("only", "just", "merely")


def _chain(verb: Token) -> list[Token]:
    """The auxiliaries, adverbs and the like that lead up to a verb, the nearest first."""
    chain: list[Token] = []
    for token in reversed(verb.doc[max(0, verb.i - 10) : verb.i]):
        word = token.lower_
        if word in _DENIALS and not (chain and chain[-1].lower_ in ("to", "of")):
            break
        is_link = word in _BETWEEN | _NOT | _MODALS | _DENIALS or word == "of"
        if not (is_link or token.is_space or token.tag_.startswith("RB") or word.endswith("ly")):
            break
        chain += [token] * (not token.is_space)
    return chain


def find_modal(frame: Frame) -> str | None:
    marked = [token for a in frame.arguments if a.role == "ARGM-MOD" for token in a.span]
    words = [token.lower_ for token in (*marked, *_chain(frame.predicate[0]))]
    modal = next((w for w in words if w in _MODALS or w == "cannot"), words[0] if marked else None)
    return modal and _SPELLED_OUT.get(modal, modal.removesuffix("not"))
