"""PASBio+ XML, which gives each argument's text but no offsets and no predicate position."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice, product
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ...annotation.frames import make_frame, write_frames
from ...annotation.roles import normalise_role
from ...errors import SmartsubError
from ...storage.files import list_files
from ...text.inflection import possible_lemmas
from ...text.sentences import clean_word
from ..families import find_families
from ..metadata import Dropped, OnDrop, refuse, set_metadata
from .xml import parse_xml, text_of

Range = tuple[int, int]
_MAX_PLACEMENTS = 20_000


def read_pasbio(path: Path, nlp: Language, *, on_drop: OnDrop = refuse) -> list[Doc]:
    """One Doc an example, with one frame; the sentence's other predicates stay unknown."""
    examples = []
    for file in list_files(path, "*.xml"):
        try:
            examples += [(file, example) for example in _examples(file)]
        except SmartsubError as error:
            if file == path:
                raise
            on_drop(Dropped(str(file), str(error).removeprefix(str(file)).lstrip(",: ")))
    # Families come from every example, so that what the aligner keeps cannot move the split.
    families = find_families([text_of(example.find("text")) for _, example in examples])
    docs = []
    for file, example in examples:
        try:
            doc = _align(example, nlp)
        except SmartsubError as error:
            on_drop(Dropped(f"{file}, line {example.sourceline}", str(error)))
            continue
        set_metadata(doc, family=families[doc.text])
        docs.append(doc)
    return docs


def _examples(file: Path) -> list[Any]:
    root = parse_xml(file)
    if root.find(".//predicate/roleset") is None:
        raise SmartsubError(f"{file}: no <predicate> with a <roleset>; this is not PASBio XML.")
    return list(root.iter("example"))


def _align(example: Any, nlp: Language) -> Doc:
    sense = example.xpath("string(ancestor::roleset/@id)").strip().lower() or None
    # File names are unreliable; the lemma attribute is not.
    lemma = example.xpath("string(ancestor::predicate/@lemma)").strip().lower()
    doc = nlp.make_doc(text_of(example.find("text")))
    if not lemma or not len(doc):
        raise SmartsubError("the example has no <text>, or its <predicate> has no lemma.")
    roles, options = [], [_verb_forms(doc, lemma)]
    for argument in example.findall("arg"):
        name, text = argument.get("n", "").strip(), text_of(argument)
        if not any(map(str.isalnum, text)):  # Some releases write "-" for an absent argument.
            continue
        if not name:
            raise SmartsubError(f"the argument {text!r} has no role.")
        roles.append(_role(name))
        options.append(list(_occurrences(doc, text)))
        if not options[-1]:
            raise SmartsubError(f"{roles[-1]} {text!r} does not match whole tokens of the text.")
    placements = [p for p in islice(product(*options), _MAX_PLACEMENTS) if _disjoint(p)]
    if not placements:
        raise SmartsubError("the arguments overlap each other or the predicate.")
    predicate, *spans = min(placements, key=_spread)
    arguments = [(role, *span) for role, span in zip(roles, spans, strict=True)]
    write_frames(doc, [make_frame(doc, predicate, arguments, sense=sense, inventory="pasbio")])
    return doc


def _role(name: str) -> str:
    role = normalise_role(name if name[0] in "aA" else f"ARG{name}")
    return "ARGM-MNR" if role == "ARGM-MAN" else role


def _verb_forms(doc: Doc, lemma: str) -> list[Range]:
    """Inflections of the verb, or failing those, words derived from it ("mutation")."""
    spellings = {lemma, re.sub("z(e)$", r"s\1", lemma), re.sub("s(e)$", r"z\1", lemma)}
    words = [clean_word(token.lower_) for token in doc]
    places = [i for i, word in enumerate(words) if spellings & set(possible_lemmas(word))]
    places = places or [i for i, word in enumerate(words) if lemma.removesuffix("e") in word]
    if not places:
        raise SmartsubError(f"no form of {lemma!r} occurs in the text.")
    return [(i, i + 1) for i in places]


def _occurrences(doc: Doc, text: str) -> Iterator[Range]:
    """Token ranges that spell `text`, whatever the case and spacing."""
    starts, ends, letters = {}, {}, ""
    for token in doc:
        starts[len(letters)] = token.i
        letters += _letters(token.text)
        ends[len(letters)] = token.i + 1
        # The tokeniser leaves a sentence's full stop on a last word such as "A.".
        ends.setdefault(len(letters.removesuffix(".")), token.i + 1)
    wanted = _letters(text)
    for start, token_start in starts.items():
        if letters.startswith(wanted, start) and start + len(wanted) in ends:
            yield token_start, ends[start + len(wanted)]


def _letters(text: str) -> str:
    return "".join(unicodedata.normalize("NFD", text).lower().split())


def _disjoint(placement: tuple[Range, ...]) -> bool:
    ordered = sorted(placement)
    return all(a[1] <= b[0] for a, b in zip(ordered, ordered[1:], strict=False))


def _spread(placement: tuple[Range, ...]) -> int:
    (start, end), *arguments = placement
    return sum(max(left - end, start - right) for left, right in arguments)
