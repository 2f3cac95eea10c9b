"""Counts and problems in SRL training data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from spacy.language import Language
from spacy.tokens import Doc

from ..annotation.frames import find_overlap, is_complete, read_frames
from .families import FAMILY_JACCARD, similar_pairs

RARE_ROLE = 20


@dataclass
class Findings:
    # Split -> what -> count.
    counts: dict[str, Counter[str]] = field(default_factory=dict)
    roles: dict[str, Counter[str]] = field(default_factory=dict)
    # Kind of problem -> one line for each case.
    errors: dict[str, list[str]] = field(default_factory=dict)
    warnings: dict[str, list[str]] = field(default_factory=dict)


def check_data(splits: Mapping[str, Sequence[Doc]], nlp: Language) -> Findings:
    """splits: by name, with the training data first."""
    findings = Findings()
    for name, docs in splits.items():
        counts = findings.counts.setdefault(name, Counter())
        roles = findings.roles.setdefault(name, Counter())
        for number, doc in enumerate(docs, 1):
            frames = read_frames(doc)
            counts.update(documents=1, tokens=len(doc), frames=len(frames))
            counts["fully annotated documents"] += is_complete(doc)
            roles.update(argument.role for frame in frames for argument in frame.arguments)
            _check_doc(doc, f"{name}, document {number}", nlp, findings)
        counts["arguments"] = roles.total()
        if not counts["frames"]:
            findings.errors.setdefault("No frames", []).append(f"{name} has none.")
    (first, train), *others = splits.items()
    for role, count in sorted(findings.roles[first].items()):
        if count < RARE_ROLE:
            kind = f"Rare roles (under {RARE_ROLE} in {first})"
            findings.warnings.setdefault(kind, []).append(f"{role}: {count}")
    if train and not findings.counts[first]["fully annotated documents"]:
        line = "srl learns which words are not predicates only from documents marked complete."
        findings.warnings["No fully annotated document"] = [line]
    for name, docs in others:
        for role in sorted(findings.roles[name].keys() - findings.roles[first].keys()):
            findings.warnings.setdefault(f"Roles not in {first}", []).append(f"{role} in {name}")
        texts, known = [doc.text for doc in docs], [doc.text for doc in train]
        exact = {text: i for i, text in enumerate(known)}
        pairs = dict(similar_pairs(texts, known, threshold=FAMILY_JACCARD, min_stems=3).tolist())
        pairs |= {i: exact[text] for i, text in enumerate(texts) if text in exact}
        for i, j in sorted(pairs.items()):
            line = f"{name}, document {i + 1} resembles document {j + 1}: {texts[i][:60]!r}"
            findings.warnings.setdefault(f"Near-duplicates of {first}", []).append(line)
    return findings


def _check_doc(doc: Doc, where: str, nlp: Language, findings: Findings) -> None:
    tokenised, seen = nlp.make_doc(doc.text), set()
    for frame in read_frames(doc):
        if overlap := find_overlap(frame):
            line = " overlaps ".join(f"{span.label_} {span.text!r}" for span in overlap)
            findings.errors.setdefault("Overlaps within a frame", []).append(f"{where}: {line}")
        if frame.predicate.start in seen:
            line = f"{where}: {frame.predicate.text!r}"
            findings.warnings.setdefault("Predicates with two frames", []).append(line)
        seen.add(frame.predicate.start)
        for span in (frame.predicate, *(argument.span for argument in frame.arguments)):
            line = f"{where}: {span.label_} {span.text!r}"
            if span[0].is_space or span[-1].is_space:
                findings.errors.setdefault("Spans that start or end on whitespace", []).append(line)
            elif tokenised.char_span(span.start_char, span.end_char) is None:
                findings.warnings.setdefault("Spans misaligned with the tokeniser", []).append(line)
