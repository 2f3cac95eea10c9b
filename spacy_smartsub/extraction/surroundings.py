"""Sides that stand outside their frame's arguments, in whole or in part.

In "the growth and spread of tumours", the frame of "growth" may have no argument at all.
"""

import re

from spacy.tokens import Span, Token

from ..annotation.frames import Frame
from .phrases import (
    CAUSING,
    DOER,
    has_symbol,
    is_joined,
    is_measure,
    is_noun,
    overlap,
    phrase_after,
    phrase_from,
    without_opener,
)

# Adjectives that stand for a noun, as "vascular" does for vessels.
_RELATIONAL = re.compile(
    r"(vascul|cellul|mitochondri|neuron|epitheli|endotheli|lymphat|hepat|cardi|muscul|"
    r"neur|chromosom|ha?ematopoiet|erythroid|myeloid|microb|bacteri|vir)(ar|al|ic|ac)?$"
)
_LISTED = re.compile(r"(, N )*(, )?(and|or|/) N(?! N)")
_EXAMPLES = re.compile(r",? ?(such as|including|namely,?|but also|as well as)\b|,")
MANNERS = ("manner", "fashion", "way", "mechanism")


def complete_sides(
    frame: Frame, sentence: Span, agent: Span | None, theme: Span | None
) -> tuple[Span | None, Span | None]:
    """RETURNS: the agent and the theme. They never overlap."""
    fuller = _fuller_theme(frame, sentence, theme)
    theme = theme if fuller is None or overlap(fuller, agent) else fuller
    fuller = _fuller_agent(frame, sentence, agent)
    is_free = fuller is not None and not overlap(fuller, theme) and not is_measure(fuller)
    return fuller if is_free else agent, theme


def _fuller_theme(frame: Frame, sentence: Span, theme: Span | None) -> Span | None:
    word, doc = frame.predicate, sentence.doc
    if theme is None:
        return _noun_theme(sentence, word) if is_noun(word[-1]) else None
    if theme[-1].lower_ in ("role", "roles") and frame.lemma in ("play", "have"):
        return phrase_after(sentence, theme.end, "in")
    if theme.text in MANNERS and is_joined(word[0]):  # "blocks B in a dose-dependent manner"
        before = list(doc[sentence.start : word.start])
        end = max((t.i for t in before if t.lower_ in ("in", "by", "via", "through")), default=0)
        verbs = [t.i for t in before if t.pos_ == "VERB" and t.i < end and not is_joined(t)]
        return doc[verbs[-1] : end] if verbs else None
    if theme.start < word.end:
        return None
    # "TNF-induced cord formation", where the frame stops at "cord".
    if (whole := phrase_from(sentence, theme.start)).end > theme.end:
        theme = whole if theme.start == word.end or doc[theme.end].text == "of" else theme
    return _with_examples(sentence, theme)


def _fuller_agent(frame: Frame, sentence: Span, agent: Span | None) -> Span | None:
    word, doc = frame.predicate, sentence.doc
    if agent is not None and agent.start >= word.end:
        return _with_examples(sentence, agent)
    if word.start > sentence.start and doc[word.start - 1].text == "-":
        joined = term_before(sentence, word.start - 1)
        is_causing = agent is None and CAUSING.fullmatch(f"x-{word.text}")
        return joined if is_causing or (overlap(agent, joined) and len(agent or ()) == 1) else None
    if agent is not None:
        is_described = any(token.tag_ == "WDT" for token in doc[agent.end : word.start][:2])
        return name_of(sentence, agent.start) if is_described else None
    if frame.lemma == "role":
        return phrase_after(sentence, word.end, "for")
    if not is_noun(word[-1]):
        return None
    if DOER.search(word.text):
        return name_of(sentence, word.start)
    # The "A" of "A-mediated inhibition", which the model may give to "mediated" alone.
    start = word.start - 1
    while start > 0 and is_joined(doc[start]):
        start -= 1
    return cause_in(doc[max(start, 0) : word.start])


def cause_in(phrase: Span) -> Span | None:
    """The "TNF" of "TNF-induced"."""
    match, start = CAUSING.fullmatch(phrase.text), phrase.start_char
    return match and phrase.doc.char_span(start, start + len(match[1]), alignment_mode="expand")


def _is_nominal(token: Token) -> bool:
    return token.pos_ in ("NOUN", "PROPN", "NUM", "SYM", "X") or token.text in ("-", "/")


def term_before(sentence: Span, end: int) -> Span | None:
    """The run of nouns that ends at a token, without an aside in brackets after it."""
    doc = sentence.doc
    if end > sentence.start and doc[end - 1].text == ")":
        end = next((i for i in range(end - 1, sentence.start, -1) if doc[i].text == "("), end)
    start = end
    while start > sentence.start and doc[start - 1].text != "(":
        if not (_is_nominal(doc[start - 1]) or (start < end and is_joined(doc[start]))):
            break
        start -= 1
    return doc[start:end] if start < end else None


def _noun_theme(sentence: Span, noun: Span) -> Span | None:
    """What a noun is of, also where it shares that with the nouns that it is listed with."""
    doc, start, end = sentence.doc, noun.start, noun.end
    following = doc[end : min(end + 9, sentence.end)]
    if len(following) and _is_nominal(following[0]) and following[0].text != "/":
        return None  # "transcription factor"
    later = _LISTED.match(" ".join("N" if t.pos_ == "NOUN" else t.lower_ for t in following))
    if later and (following[0].text != "," or doc[start - 1].text != "of"):
        end += len(later[0].split())
    if theme := phrase_after(sentence, end, "of"):
        return None if noun.text.lower().startswith(("role", "effect", "target")) else theme
    # "cell growth, division and death"
    while start - 2 > sentence.start and doc[start - 1].lower_ in ("and", "or", ","):
        start -= 2 + (doc[start - 2].text == ",")
        if doc[start].pos_ != "NOUN" or (doc[noun.start - 1].text == "," and not later):
            return None
    if start > sentence.start and _RELATIONAL.search(doc[start - 1].lower_):
        return doc[start - 1 : start]
    theme = term_before(sentence, start)
    return None if theme is None or is_measure(theme) else without_opener(theme)


def name_of(sentence: Span, start: int) -> Span | None:
    """The "A" of "A is a drug" and "A, a drug", from any word of "a drug"."""
    doc = sentence.doc
    while start > sentence.start and doc[start].lower_ not in ("a", "an"):
        if doc[start - 1].pos_ in ("ADP", "AUX", "SCONJ") or doc[start - 1].text in ",;:":
            return None
        start -= 1
    end = start - 1
    if end < sentence.start or (link := doc[end].lower_) not in (",", "(", "is", "was", "as"):
        return None
    end -= link == "as" and doc[end - 1].pos_ == "VERB"
    while end > sentence.start and doc[end - 1].pos_ in ("AUX", "ADV"):
        end -= 1
    if (name := term_before(sentence, end)) is None or name.start == sentence.start:
        return name
    # In "the neck of the bud is a ring" and "In mice, a drug", the nearest noun is not the name.
    is_inside = any(t.pos_ == "ADP" for t in doc[max(name.start - 2, sentence.start) : name.start])
    return None if is_inside and not (link in ",(as" and has_symbol(name.text)) else name


def _with_examples(sentence: Span, side: Span) -> Span:
    """With the names that follow it: "two kinases, such as A and B", "not only A but also B"."""
    doc, end = sentence.doc, side.end
    if not (match := _EXAMPLES.match(doc[end : min(end + 5, sentence.end)].text)):
        return side
    link = doc.char_span(doc[end].idx, doc[end].idx + match.end(), alignment_mode="expand")
    further = phrase_from(sentence, link.end if link else end)
    if not len(further) or further.end >= sentence.end:
        return side
    is_name = doc[further.end].text in ",.;" and has_symbol(further.text)
    return doc[side.start : further.end] if match[1] or is_name else side
