"""Evidence Inference: doctors' evidence for whether a treatment raised or lowered an outcome."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...storage.files import read_bytes

_PROMPTS, _ANSWERS = "prompts_merged.csv", "v2_annotations.csv"
_IDLE = {"the", "of", "in", "a", "and", "to", "with", "group"}


@dataclass(frozen=True)
class TrialResult:
    """direction: 1, -1 or 0, for the outcome under the intervention against the comparator."""

    text: str
    intervention: str
    comparator: str
    outcome: str
    direction: int

    def is_turned(self, cause: str | None) -> bool:
        """Whether a finding with this cause speaks of the comparator."""
        return likeness(cause, self.comparator) > likeness(cause, self.intervention)


def likeness(first: str | None, second: str | None) -> float:
    """The share of words that two phrases have in common, by their first five letters."""
    a, b = ({w[:5] for w in re.findall(r"\w+", (t or "").lower())} - _IDLE for t in (first, second))
    return len(a & b) / max(len(a | b), 1)


def is_trials(folder: Path) -> bool:
    return (folder / _PROMPTS).is_file()


def read_trials(folder: Path, split: str) -> Iterator[TrialResult]:
    """For each prompt, the first accepted evidence that is prose and no table.

    Our dev is the corpus's validation articles.
    """

    def rows(name: str) -> Iterator[dict[str, str]]:
        return csv.DictReader(io.StringIO(read_bytes(folder / name).decode(), newline=""))

    name = {"dev": "validation"}.get(split, split)
    articles = set(read_bytes(folder / "splits" / f"{name}_article_ids.txt").decode().split())
    prompts = {row["PromptID"]: row for row in rows(_PROMPTS)}
    for row in rows(_ANSWERS):
        text = row["Annotations"].strip()
        is_prose = "\n" not in text and 8 <= len(text.split()) <= 70 and text[0].isupper()
        is_accepted = row["Valid Label"] == row["Valid Reasoning"] == "True"
        if is_prose and is_accepted and row["PMCID"] in articles and row["PromptID"] in prompts:
            prompt = prompts.pop(row["PromptID"])
            sides = prompt["Intervention"], prompt["Comparator"]
            yield TrialResult(text, *sides, prompt["Outcome"], int(row["Label Code"]))
