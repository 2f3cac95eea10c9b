"""Real clauses, said again in constructions that the corpora seldom have. Model-labelled.

Only the rebuilt clauses get frames, so every other word of a sentence is unknown to training.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span

from ...annotation.frames import STATED, Argument, Frame, make_frame, read_frames, write_frames
from ...annotation.roles import is_numbered
from ...text.inflection import dictionary_lemmas, inflect
from ...text.sentences import set_sentence_starts
from ..labels.status_labels import has_cue

_PATTERNS = Path(__file__).with_name("constructions.txt")
_PARTS = re.compile(r"\{(\w+)(\+?)(2S)?\}|\[(\S+) |(\])|([^{\[\]]+)")
_VERB_TAGS = {"Ved": "VBD", "Vb": "VB", "Vn": "VBN", "Ving": "VBG"}
# "was" agrees with the object of a passive, and the others with the subject.
_PLURALS = {"was": "were", "does": "do", "is": "are"}
_GERUNDS = "smoke run cook heat dry swim age train fish mine drink read cool walk diet farm".split()
_LONGEST_PHRASE = 5


@dataclass(frozen=True)
class Clause:
    """A verb with its subject and object, or a noun with the phrase that follows it."""

    frame: Frame
    subject: Argument | None
    object: Argument
    lemma: str


def make_constructions(docs: Iterable[Doc], nlp: Language, scale: float = 1.0) -> Iterator[Doc]:
    clauses, generator = _collect(docs), random.Random(0)
    for status, count, kind, lemmas, patterns in _groups():
        by_lemma = [same for lemma, same in clauses[kind].items() if re.fullmatch(lemmas, lemma)]
        others = list(clauses["transitive"].values())
        # Frequent lemmas come more often, but do not crowd out the rare ones.
        weights = [len(same) ** 0.4 for same in by_lemma]
        for _ in range(round(count * scale) if by_lemma and others else 0):
            pattern = generator.choice(patterns)
            groups = generator.choices(by_lemma, weights, k=2) + generator.choices(others, k=3)
            if "{N2}" not in pattern:
                groups[1] = groups[4]
            chosen = [generator.choice(group) for group in groups[:4]]
            if doc := _fill(_choose(pattern, generator), chosen, status, nlp, generator):
                yield doc


def _groups() -> list[tuple[str, int, str, str, list[str]]]:
    groups: list[tuple[str, int, str, str, list[str]]] = []
    lists: dict[str, str] = {}
    for line in _PATTERNS.read_text("utf-8").splitlines():
        if named := re.fullmatch(r"(\$\w+) = (.*)", line):
            lists[named[1]] = f"({named[2]})"
        elif line.startswith("="):
            status, count, *rest = line.split()[1:]
            kind, lemmas = [*rest, *["transitive", ".*"][len(rest) :]]
            groups.append((status, int(count), kind, lemmas, []))
        elif line and not line.startswith("#"):
            groups[-1][4].append(re.sub(r"\$[A-Za-z]+", lambda name: lists[name[0]], line))
    return groups


def _choose(pattern: str, generator: random.Random) -> str:
    return re.sub(r"\(([^()]*)\)", lambda group: generator.choice(group[1].split("|")), pattern)


def _collect(docs: Iterable[Doc]) -> dict[str, dict[str, list[Clause]]]:
    """RETURNS: kind -> lemma -> clauses. The kinds are "transitive"; "ambiguous", whose verb could
    be a noun; "oblique", whose object follows a preposition; "light", as "make a choice";
    and "noun".
    """
    clauses: dict[str, dict[str, list[Clause]]] = defaultdict(lambda: defaultdict(list))
    for frame in (frame for doc in docs for frame in read_frames(doc)):
        word, end = frame.predicate[0], frame.predicate.end
        usable = [a for a in frame.arguments if is_numbered(a.role) and _is_plain(a.span)]
        before = next((a for a in usable if a.span.end <= word.i), None)
        after = next((a for a in usable if a.span.start == end), None)
        light = next((a for a in frame.arguments if a.role == "ARGM-PRR"), None)
        lemma = next(iter(dictionary_lemmas(word.lower_).get("VERB", ())), "")
        if len(frame.predicate) > 1 or has_cue(frame.predicate) or lemma in ("be", "have", "do"):
            continue
        if word.tag_ == "NN" and after and after.span[0].lower_ in ("of", "in", "between"):
            clauses["noun"][word.lower_].append(Clause(frame, None, after, word.lower_))
        elif lemma and light and light.span[0].tag_ == "NN":
            clauses["light"][lemma].append(Clause(frame, None, light, lemma))
        elif lemma and before and after and word.tag_ in ("VBZ", "VBP", "VBD", "VB"):
            if before.span[0].pos_ == "ADP" or after.span[0].pos_ == "PRON":
                continue
            kinds = ["oblique" if after.span[0].pos_ == "ADP" else "transitive"]
            if kinds == ["transitive"] and "NOUN" in dictionary_lemmas(lemma):
                kinds.append("ambiguous")
            for kind in kinds:
                clauses[kind][lemma].append(Clause(frame, before, after, lemma))
    return clauses


def _is_plain(phrase: Span) -> bool:
    """A short noun phrase, which can stand in other places too."""
    is_nominal = phrase[-1].pos_ in ("NOUN", "PROPN") or phrase.text.lower() in ("we", "they")
    is_simple = not any(token.pos_ in ("VERB", "AUX", "SCONJ") for token in phrase)
    is_clean = re.fullmatch(r"[\w -]+", phrase.text) is not None and not has_cue(phrase)
    return len(phrase) <= _LONGEST_PHRASE and is_nominal and is_simple and is_clean


def _spell(slot: str, clause: Clause, generator: random.Random) -> tuple[str, str]:
    """RETURNS: a slot's words, and its role or its verb's tag."""
    subject = clause.subject or clause.object
    if slot in _PLURALS:
        plural = _is_plural((clause.object if slot == "was" else subject).span)
        return _PLURALS[slot] if plural else slot, ""
    if slot == "G":
        return inflect(generator.choice(_GERUNDS), "VBG"), subject.role
    if slot == "N":
        return clause.lemma, "NN"
    if slot.startswith("V"):
        tag = _VERB_TAGS.get(slot) or ("VBP" if _is_plural(subject.span) else "VBZ")
        return inflect(clause.lemma, "VB" if tag == "VBP" else tag), tag
    argument = clause.object if slot in "Oo" else subject
    span = argument.span
    if slot.islower() and len(span) > 1 and span[0].tag_ in ("DT", "PRP$"):
        span = span[1:]
    is_capitalised = span.start == 0 and span[0].is_title and span[0].pos_ != "PROPN"
    return span.text[0].lower() + span.text[1:] if is_capitalised else span.text, argument.role


def _is_plural(phrase: Span) -> bool:
    head = next((phrase.doc[t.i - 1] for t in phrase[1:] if t.pos_ == "ADP"), phrase[-1])
    return head.tag_ in ("NNS", "NNPS", "PRP")


def _fill(
    pattern: str, clauses: Sequence[Clause], status: str, nlp: Language, generator: random.Random
) -> Doc | None:
    """None if the tokeniser cuts across a span."""
    first, second = clauses[:2]
    roles = {"S": (first.subject or first.object).role, "O": first.object.role}
    roles |= {f"R-{name}": f"R-{role}" for name, role in roles.items()}
    text, opened = "", None
    # (clause, role or tag, start, end), in characters
    spans: list[tuple[int, str, int, int]] = []
    for slot, shared, as_subject, opening, closing, plain in _PARTS.findall(pattern):
        if opening:
            opened = roles.get(opening, opening), len(text)
        elif closing and opened:
            spans.append((0, *opened, len(text)))
            opened = None
        elif slot:
            name, number = slot.rstrip("234"), int(slot[-1]) - 1 if slot[-1].isdigit() else 0
            words, label = _spell(name.removeprefix("by"), clauses[number], generator)
            lead = "by " * (name == "byS") + "the " * (label == "ARGM-PRR")
            # PropBank keeps an agent's "by" in its span, and PASBio leaves it out.
            start = len(text) + len(lead) * (name != "byS" or first.frame.inventory == "pasbio")
            text += lead + words
            if label and not opened:
                spans.append((number, label, start, len(text)))
            if shared:
                role = _spell("S" if as_subject else name, second, generator)[1]
                spans.append((1, role, start, len(text)))
        text += plain
    return _annotate(nlp.make_doc(text[0].upper() + text[1:]), spans, clauses, status)


def _annotate(
    doc: Doc, spans: Sequence[tuple[int, str, int, int]], clauses: Sequence[Clause], status: str
) -> Doc | None:
    frames = []
    for number, clause in enumerate(clauses[:2]):
        predicate, arguments = None, []
        for label, span in (
            (label, doc.char_span(a, b)) for n, label, a, b in spans if n == number
        ):
            if span is None:
                return None
            if "ARG" in label:
                arguments.append((label, span.start, span.end))
            else:
                predicate = span.start, span.end
                span[0].pos_, span[0].tag_ = "NOUN" if label == "NN" else "VERB", label
        if predicate is not None:
            frame = make_frame(
                doc,
                predicate,
                arguments,
                sense=clause.frame.sense,
                inventory=clause.frame.inventory,
                status=STATED if number else status,
            )
            frames.append(frame)
    write_frames(doc, sorted(frames, key=lambda frame: frame.predicate.start))
    return set_sentence_starts(doc, [])
