"""Syntax trees in the Penn Treebank's style, with function tags and traces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_LABEL = re.compile(r"(-[A-Z]+-|[^-=]*)(.*)")


@dataclass(eq=False)
class Node:
    """kind: "NP", or a leaf's tag. functions: such as "SBJ". index: shared with its traces.

    `start` and `end` count the sentence's words, without traces, once `number` has run.
    """

    kind: str
    functions: frozenset[str] = frozenset()
    index: str | None = None
    word: str | None = None
    children: list["Node"] = field(default_factory=list)
    parent: "Node | None" = field(default=None, repr=False)
    start: int = 0
    end: int = 0

    @classmethod
    def from_label(cls, label: str) -> "Node":
        match = _LABEL.fullmatch(label)
        assert match is not None
        parts = re.sub(r"=\d+", "", match[2]).split("-")[1:]
        index = next((part for part in parts if part.isdecimal()), None)
        return cls(match[1], frozenset(filter(str.isalpha, parts)), index)

    def add(self, child: "Node") -> "Node":
        child.parent = self
        self.children.append(child)
        return child

    def walk(self) -> Iterator["Node"]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node is not None:
            yield node
            node = node.parent

    def number(self, start: int = 0) -> "Node":
        self.start = self.end = start
        self.end += self.word is not None and self.kind != "-NONE-"
        for child in self.children:
            self.end = child.number(self.end).end
        return self

    @property
    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if node.word is not None and node.kind != "-NONE-"]

    @property
    def traces(self) -> list[str]:
        return [node.word or "" for node in self.walk() if node.kind == "-NONE-"]

    @property
    def is_empty(self) -> bool:
        return self.start == self.end

    @property
    def range(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def phrases(self) -> set[tuple[int, int]]:
        return {node.range for node in self.walk() if not node.is_empty}


def parse_trees(text: str) -> Iterator[Node]:
    """Each bracketed tree of the text. Raises ValueError for unbalanced brackets."""
    node: Node | None = None
    for label, closing, word in re.findall(r"(\([^\s()]*)|(\))|([^\s()]+)", text):
        if label:
            child = Node.from_label(label[1:])
            node = node.add(child) if node else child
        elif node is None:
            raise ValueError(f"{closing or word!r} stands outside any tree")
        elif word:
            node.word = word
        else:
            if node.parent is None:
                yield node.number()
            node = node.parent
    if node is not None:
        raise ValueError("the last tree is not closed")
