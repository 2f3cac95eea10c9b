"""What the heads can say: roles, word classes, and the senses that each word may have."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..annotation.frames import Frame, read_frames
from ..annotation.roles import INVENTORIES
from ..errors import SmartsubError
from ..text.bio import TagSet
from ..text.inflection import dictionary_lemmas, possible_lemmas
from ..text.sentences import clean_word
from .network import N_SENSE_NUMBERS
from .renumbering import renumber

PREDICATE_TAGS = TagSet.from_labels(["V"])
# PropBank has 11,000 rolesets. With far fewer, a word's absence says nothing.
_WHOLE_LEXICON = 10_000
_PREDICATE_ENDING = re.compile("(ed|ing|(ate|[iy][sz]e|ion|ment|ance|ence)s?|fy|fies|sis)$")


class Labels:
    """roles: argument labels, in the order of the head's columns.
    word_classes: "UPOS|XPOS" pairs.
    rolesets: "inventory:sense" -> the words and phrases that may have it, its own lemma aside.
    inventories: those met in training.
    knows_status: whether training met any. If not, a frame's status follows from its ARGM-NEG.
    """

    def __init__(
        self,
        *,
        roles: Sequence[str] = (),
        word_classes: Sequence[str] = (),
        rolesets: Mapping[str, Sequence[str]] | None = None,
        inventories: Sequence[str] = (),
        knows_status: bool = False,
    ) -> None:
        self.roles = list(roles)
        self.word_classes = list(word_classes)
        self.rolesets = {name: list(aliases) for name, aliases in (rolesets or {}).items()}
        self.inventories = list(inventories)
        self.knows_status = knows_status
        self.argument_tags = TagSet.from_labels(self.roles)
        # A frame has each numbered role once; a second part is C-, and a reference R-.
        self.unique_roles = [role for role in self.roles if re.fullmatch("ARG[0-9]", role)]
        self._columns: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        self.senses = ["", *self.rolesets]
        self.sense_index = {name: i for i, name in enumerate(self.senses)}
        self.word_class_index = {name: i for i, name in enumerate(self.word_classes)}

    def to_dict(self) -> dict[str, Any]:
        return {
            "roles": self.roles,
            "word_classes": self.word_classes,
            # Pairs, because some JSON writers sort keys, and the order numbers the rows.
            "rolesets": [[name, aliases] for name, aliases in self.rolesets.items()],
            "inventories": self.inventories,
            "knows_status": self.knows_status,
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> "Labels":
        return cls(**{**data, "rolesets": dict(data["rolesets"])})

    @cached_property
    def _by_word(self) -> dict[tuple[str, str], list[tuple[int, list[str]]]]:
        """(inventory, first word) -> [(sense index, particles)]"""
        table: dict[tuple[str, str], list[tuple[int, list[str]]]] = {}
        for name, aliases in self.rolesets.items():
            inventory, _, sense = name.partition(":")
            lemma = (sense.rpartition(".")[0] or sense).lower()
            varies = lemma.endswith(("ise", "ize", "yse", "yze"))
            spellings = [lemma[:-2] + ending for ending in ("ze", "se") if varies]
            for alias in dict.fromkeys([lemma, *spellings, *aliases]):
                word, *particles = alias.replace("_", " ").split(" ")
                table.setdefault((inventory, word), []).append((self.sense_index[name], particles))
        return table

    def candidates(self, word: str, inventory: str, context: Collection[str]) -> list[int]:
        """Senses of this word's own lemmas. A phrasal one needs its particles in `context`."""
        return sorted(
            {
                index
                for lemma in possible_lemmas(word.lower())
                for index, particles in self._by_word.get((inventory, lemma), ())
                if not particles or all(particle in context for particle in particles)
            }
        )

    def may_be_predicate(self, word: str, context: Collection[str]) -> bool:
        """False only if PropBank has no roleset for the word, and it is no verb or action noun."""
        word = word.lower()
        return (
            len(self.rolesets) < _WHOLE_LEXICON
            or bool(_PREDICATE_ENDING.search(word))
            or bool({"VERB", "AUX"} & dictionary_lemmas(word).keys())
            or any(self.candidates(word, inventory, context) for inventory in INVENTORIES)
        )

    def sense_number(self, index: int) -> int:
        """The 1 of "bind.01": low numbers are the common senses of any lemma."""
        number = self.senses[index].rpartition(".")[2]
        return min(int(number), N_SENSE_NUMBERS - 1) if number.isdecimal() else 0

    def columns(self, sense: int) -> tuple[np.ndarray, np.ndarray]:
        """The head's column and a bias for each argument tag, under a sense."""
        roleset = self.senses[sense] if self.senses[sense].startswith("pasbio:") else ""
        if roleset not in self._columns:
            self._columns[roleset] = renumber(roleset, self.roles)
        return self._columns[roleset]

    def index_of(self, inventory: str, sense: str | None) -> int:
        return self.sense_index.get(f"{inventory}:{sense}", 0)

    def extend(self, docs: Iterable[Doc], aliases: Mapping[str, Sequence[str]]) -> "Labels":
        """These labels, followed by the new ones in `docs` and in PropBank's `aliases`."""
        roles: set[str] = set()
        word_classes: set[str] = set()
        knows_status = self.knows_status
        uses: Counter[tuple[str, str | None, str]] = Counter()
        for doc in docs:
            word_classes.update(f"{t.pos_}|{t.tag_}" for t in doc if t.pos and not t.is_space)
            for frame in read_frames(doc):
                roles.update(argument.role for argument in frame.arguments)
                knows_status |= not frame.status_is_inferred
                word = clean_word(frame.predicate[0].lower_)
                uses[_inventory(frame), frame.sense, word] += 1
        if not uses:
            raise SmartsubError(
                "The training data has no frames. Each Doc needs doc.spans['srl']: a 'V' span, "
                "then its arguments. `smartsub convert` writes such files. Note that spaCy's "
                "corpus reader drops span groups when max_length or gold_preproc is set."
            )
        rolesets = dict(self.rolesets)
        for sense in sorted(aliases):
            others = sorted(set(aliases[sense]) - {sense.rpartition(".")[0]})
            rolesets.setdefault(f"propbank:{sense}", others)
        for name in sorted({f"{inventory}:{sense}" for inventory, sense, _ in uses if sense}):
            rolesets.setdefault(name, [])
        known = Labels(rolesets=rolesets)
        for (inventory, used, word), count in sorted(uses.items(), key=str):
            candidates = known.candidates(word, inventory, _Anything())
            # One odd pairing is a slip in the data, and would give another lemma's sense.
            trusted = count > 2 or (not candidates and (used or "").lower()[:3] == word[:3])
            if used and trusted and known.index_of(inventory, used) not in candidates:
                rolesets[f"{inventory}:{used}"] = [*rolesets[f"{inventory}:{used}"], word]
        return Labels(
            roles=self.roles + sorted(roles - set(self.roles)),
            word_classes=self.word_classes + sorted(word_classes - set(self.word_classes)),
            rolesets=rolesets,
            inventories=sorted({*self.inventories, *(inventory for inventory, _, _ in uses)}),
            knows_status=knows_status,
        )


class _Anything(frozenset[str]):
    def __contains__(self, item: object) -> bool:
        return True


def check_inventory(inventory: str) -> str:
    if inventory not in INVENTORIES:
        raise SmartsubError(f"Unknown role inventory {inventory!r}. Choose from {INVENTORIES}.")
    return inventory


def _inventory(frame: Frame) -> str:
    return check_inventory(frame.inventory)
