"""The plain shape of a noun phrase, read from its tags: its opening, its core and its conjuncts."""

import re

from spacy.tokens import Span, Token

from ..text.inflection import dictionary_lemmas

_PREPOSITIONS = frozenset(
    "about across after against among at before between by during following for from in into of "
    "on onto over than through to toward towards under upon versus vs vs. via with within "
    "without".split()
)
_LINKS = frozenset("and or nor but and/or as rather ,".split())
_LATIN = ("-", "situ", "vitro", "vivo", "utero", "silico")
_ENDING_WORDS = ("compared", "that", "as", "such", "including", "due", "along")
_ENDING_TAGS = ("W", "VBZ", "VBP", "VBD", "MD", "TO", ":", ".")
_SUBJECTS = frozenset(
    "patient participant subject people individual children women men student respondent infant "
    "mice rat animal group arm".split()
)
_GENERIC = _SUBJECTS | frozenset(
    "manner fashion way mechanism possibility result effect difference role study studie data "
    "parameter ability value analysi analyse table figure case one other example contrast "
    "manuscript paper fact research researcher author reason regard respect comparison".split()
)
_UNITS = (
    r"%|percent|per|cent|fold|times|half|third|points?|units?|[mµμnk]?[gl]|[mµμn]m|mmhg|mmol|dl|"
    r"h|hrs?|s|(sec|second|min|minute|hour|day|week|month|year|visit|time|dose|concentration)s?"
)
_MEASURE_WORD = re.compile(
    rf"[~≈<>±]?[\d.,/–-]*({_UNITS})?(/({_UNITS}))*|(two|three|four|five|ten|several)-?(fold)?|"
    r"an?|one|the|about|approximately|nearly|almost|over|up|to|at|least|more|greater|less|than|and|end|baseline"
)
_FIXED = re.compile(
    r"\b(lower (back|limb|extremit|leg|respirat|urinary|panel|bound|limit)\w*|"
    r"(side|adverse)[ -]effects?|(blood|bone|serum) leads?)\b"
)
_SYMBOL = re.compile(r"[A-Za-z]\S*[\dA-Z]|[α-ω]")
# "TNF-induced activation": the first part is who acts.
CAUSING = re.compile(r"(.+?)[- ](mediated|induced|driven|dependent|cataly[sz]ed|triggered|evoked)")
# The ending of "inhibitor" and "agonist".
DOER = re.compile("(or|er|ist)s?$")


def opener(span: Span) -> str | None:
    """The preposition that opens a phrase. The "in" of "in situ" is part of a term."""
    word = span[0].lower_
    return word if word in _PREPOSITIONS and span[1:2].text not in _LATIN else None


def without_opener(span: Span) -> Span:
    """Also without a possessive's ending. An infinitive keeps its "to"."""
    while len(span) > 1 and (span[0].is_space or opener(span)):
        if span[0].lower_ == "to" and span[1].tag_ == "VB":
            break
        span = span[1:]
    while len(span) > 1 and span[-1].lower_ in ("'s", "’s", "-", ","):
        span = span[:-1]
    return span


def is_measure(span: Span) -> bool:
    """An amount, a time or a dose, such as "by 30%" or "week 12"."""
    words = [token.lower_ for token in without_opener(span)[:12] if not token.is_space]
    if not words or not _MEASURE_WORD.fullmatch(words[0]):
        return False
    words = words[: next((i for i, w in enumerate(words) if i and w in ("(", "of", "in")), None)]
    is_telling = any(re.search(rf"\d|^({_UNITS})$|fold$", word) for word in words)
    return is_telling and all(map(_MEASURE_WORD.fullmatch, words))


def is_generic(span: Span) -> bool:
    """Whether its last word names nothing by itself."""
    return span[-1].lower_.removesuffix("s") in _GENERIC


def is_subjects(span: Span) -> bool:
    """Whether it names those who were studied."""
    return span[-1].lower_.removesuffix("s") in _SUBJECTS


def is_fixed(word: Token) -> bool:
    """Whether it is part of a set term, such as "lower back" or "side effect"."""
    around = word.doc[max(word.i - 2, 0) : word.i + 2]
    place = word.idx - around.start_char
    return any(m.start() <= place < m.end() for m in _FIXED.finditer(around.text.lower()))


def has_symbol(text: str) -> bool:
    """Such as "p53", "NF-κB" or "mTOR"."""
    return bool(_SYMBOL.search(text))


def overlap(first: Span | None, second: Span | None) -> bool:
    if first is None or second is None:
        return False
    return first.start < second.end and second.start < first.end


def is_noun(word: Token) -> bool:
    if word.tag_ or word.pos_:
        return word.tag_.startswith("NN") or word.pos_ in ("NOUN", "PROPN")
    return "VERB" not in dictionary_lemmas(word.lower_) and word.lower_.endswith(("ion", "ions"))


def is_joined(token: Token) -> bool:
    """Whether it is a later part of a hyphenated or bracketed term."""
    return token.i > 0 and not token.nbor(-1).whitespace_ and not token.nbor(-1).is_space


def _ends_phrase(token: Token, rest: Span, has_noun: bool) -> bool:
    if token.text in ",;:." or token.is_bracket and not is_joined(token):
        return bool(token.whitespace_) or token.is_left_punct or len(rest) == 1
    if is_joined(token) or rest[1:2].text == "-":
        return False
    if opener(rest) or token.lower_ in _ENDING_WORDS:
        return True
    if token.tag_.startswith(_ENDING_TAGS) or token.pos_ == "SCONJ" or token.lower_ == "in":
        return has_noun or token.lower_ != "in"
    # A participle or adverb after the noun opens a description of it: "cells grown in serum".
    following = rest[1].tag_ if len(rest) > 1 else "IN"
    is_describing = token.tag_ in ("VBN", "VBG", "JJ") and following in ("IN", "TO", "DT", "RB")
    return has_noun and (is_describing or token.tag_ == "RB" and following != "JJ")


def _inner_aside(rest: Span) -> int:
    """The length of brackets that a term goes on after, as in "tumour (T) antigen"; or else 0."""
    end = next((i + 1 for i, token in enumerate(rest[:6]) if token.text == ")"), len(rest))
    goes_on = end < len(rest) and (rest[end].text == "-" or rest[end].tag_.startswith("NN"))
    return end * goes_on


def first_phrase(span: Span) -> Span:
    """Up to the first preposition, clause or aside. Empty if a verb opens it."""
    has_noun = False
    may_be_verb = len(span) > 1 and span[0].tag_ in ("VB", "VBG") and not is_joined(span[1])
    if may_be_verb and (
        span[0].tag_ == "VB" or span[1].tag_ != "NN" or span.doc[span.start - 1].tag_ == "IN"
    ):
        return span[:0]
    resumed = 0
    for i, token in enumerate(span):
        if token.tag_ in ("NN", "NNS", "NNP") and token.is_alpha and not token.is_stop:
            has_noun = True  # Most words are these, and need no closer look.
            continue
        if i and token.text == "(":
            resumed = max(resumed, i + _inner_aside(span[i:]))
        if i >= resumed and _ends_phrase(token, span[i:], has_noun):
            return span[:i]
        has_noun = token.pos_ in ("NOUN", "PROPN", "NUM", "SYM", "X", "PRON")
    return span


def clause_from(sentence: Span, start: int) -> list[Token]:
    """The tokens up to the next semicolon, without the figures and asides in brackets."""
    depth, tokens = 0, []
    for token in sentence.doc[start : sentence.end]:
        depth += token.text.count("(") + token.text.count("[")
        if depth <= 0 and token.text == ";":
            break
        tokens += [token] * (depth <= 0)
        depth -= token.text.count(")") + token.text.count("]")
    return tokens


def phrase_from(sentence: Span, start: int) -> Span:
    """The noun phrase that opens at a token, with its "of" phrases and its further conjuncts."""
    doc, end = sentence.doc, start
    while True:
        end += len(first_phrase(doc[end : sentence.end]))
        if end == start or end + 1 >= sentence.end:
            return doc[start:end]
        is_list = doc[end].text == "," and "and" in (t.text for t in doc[end + 1 : end + 12])
        is_list = is_list and doc[end + 1].pos_ in ("NOUN", "PROPN", "ADJ", "CCONJ")
        if not (is_list or doc[end].lower_ == "of"):
            return doc[start:end]
        end += 1


def phrase_after(sentence: Span, start: int, *links: str) -> Span | None:
    """The noun phrase that one of these words brings in at a token, unless it is a measure."""
    if start + 1 >= sentence.end or sentence.doc[start].lower_ not in links:
        return None
    phrase = phrase_from(sentence, start + 1)
    return phrase if len(phrase) and not is_measure(phrase) else None


def conjuncts(span: Span) -> list[tuple[Span, bool]]:
    """The coordinated parts, and whether "but not" denies each.

    In "the uptake of A and B" the coordination is inside the "of" phrase, and is not split here.
    """
    parts: list[tuple[Span, bool]] = []
    start, depth, is_denied, has_conjunction = 0, 0, False, False
    for i, token in enumerate(span):
        depth += token.text.count("(") - token.text.count(")")
        if token.lower_ not in _LINKS:
            continue
        is_link = token.lower_ in ("and", "or", "nor", "but", "and/or") and not is_joined(token)
        is_link |= span[i : i + 3].text == "as well as" or span[i : i + 2].text == "rather than"
        if i < start or depth > 0 or not (is_link or token.text == "," and token.whitespace_):
            continue
        left, step = span[start:i], {"as": 3, "rather": 2}.get(token.lower_, 1)
        rest = span[i + step :]
        if len(left) and left[-1].tag_.startswith("JJ") and len(left) == 1 and token.text != ",":
            continue  # "systolic and diastolic pressure"
        inner = {opener(left[k:]) for k in range(1, len(left))} - {None}
        after = rest[len(first_phrase(rest)) :]
        if inner and not (len(after) and opener(after) in ("of", "by", *inner)):
            break
        parts += [(left, is_denied)] if len(left) else []
        has_conjunction |= is_link
        negation = rest[:1].text == "not"
        is_denied |= negation and rest[1:2].text != "only" or token.lower_ == "rather"
        start = i + step + (negation or rest[:1].text == "also")
    parts += [(span[start:], is_denied)] if start < len(span) else []
    return parts if has_conjunction and len(parts) > 1 else [(span, False)]
