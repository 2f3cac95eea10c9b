"""The heading that a place in a document stands under."""

import re
from bisect import bisect_right
from collections.abc import Sequence

# The first character of each section, and its heading.
Sections = Sequence[tuple[int, str | None]]
_USUAL = (
    "Background|Introduction|Objectives?|Aims?|Purpose|Design|Setting|Participants|Patients|"
    "Interventions?|(?:Materials? and )?Methods?|Results?|Findings|Discussion|Conclusions?|"
    "Interpretation"
)
# As in a structured abstract: "RESULTS: Pain fell." Capitals alone may be a gene's name.
_LABEL = re.compile(
    rf"(?:^|(?<=[.!?)] ))(?=[A-Z])"
    rf"((?i:{_USUAL})|[A-Z]{{4,}}(?:[ /&,]+[A-Z]+){{1,5}}|[A-Z]{{7,}}):\s",
    re.MULTILINE,
)
_PART = re.compile(
    r"[\d. ]*(?:(?P<result>(?:[\w ]+(?:/| and ))?(?:principal )?(?:results?|findings))"
    r"|(?P<method>(?:[\w ]+ and )?method|experimental proc)"
    r"|(?P<other>background|introduction|discussion|conclusion|interpretation))",
    re.IGNORECASE,
)


def find_sections(text: str) -> Sections:
    return [(match.start(), match[1]) for match in _LABEL.finditer(text)]


def part_at(sections: Sections, character: int) -> str | None:
    """The main part of a paper, such as "method": that of the last heading which names one."""
    place = bisect_right(sections, character, key=lambda section: section[0])
    parts = (_PART.match(heading or "") for _, heading in reversed(sections[:place]))
    return next((part.lastgroup for part in parts if part), None)


def section_at(sections: Sections, character: int) -> str | None:
    place = bisect_right(sections, character, key=lambda section: section[0])
    return sections[place - 1][1] if place else None
