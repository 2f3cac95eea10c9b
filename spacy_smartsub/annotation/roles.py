"""Role labels: one spelling for each, and short descriptions."""

import gzip
import json
import re
from functools import cache
from pathlib import Path

INVENTORIES = ("propbank", "pasbio")

_ROLE = re.compile(r"([RC]-)?(?:ARG-?|A)(?:([0-9AR])|M-([A-Z]{3}))(-[A-Z]{3})?")

_GENERAL = {
    "ARG0": "agent",
    "ARG1": "patient or theme",
    **{f"ARG{number}": "a further participant" for number in range(2, 7)},
    "ARGA": "outside causer",
    "ARGM-ADJ": "adjectival modifier",
    "ARGM-ADV": "adverbial",
    "ARGM-CAU": "cause",
    "ARGM-COM": "companion",
    "ARGM-CXN": "construction marker",
    "ARGM-DIR": "direction",
    "ARGM-DIS": "discourse marker",
    "ARGM-EXT": "extent",
    "ARGM-GOL": "goal",
    "ARGM-LOC": "location",
    "ARGM-LVB": "light verb",
    "ARGM-MNR": "manner",
    "ARGM-MOD": "modal",
    "ARGM-NEG": "negation",
    "ARGM-PNC": "purpose",
    "ARGM-PRD": "secondary predication",
    "ARGM-PRP": "purpose",
    "ARGM-PRR": "predicate of a light verb",
    "ARGM-REC": "reciprocal",
    "ARGM-TMP": "time",
    "ARGR": "consequence",
    "V": "the predicate",
}

FUNCTIONS = Path(__file__).with_name("functions.json.gz")
_BY_FUNCTION = {
    "PAG": "agent",
    "CAU": "agent or cause",
    "PPT": "patient or theme",
    "COM": "partner",
    "DIR": "source or direction",
    "EXT": "extent",
    "GOL": "goal or recipient",
    "LOC": "location",
    "MNR": "means or manner",
    "PRD": "result or attribute",
    "PRP": "purpose",
    "TMP": "time",
}
# Where the frame files' tags would mislead a reader of biomedical text.
_CORRECTED = {
    "express.03": {"1": "PPT", "2": "PPT", "3": "LOC"},
    "encode.02": {"1": "CAU", "2": "PPT"},
    "result.01": {"1": "CAU", "2": "PRD"},
}

# ARG0, ARG1, ... of each PASBio roleset.
_PASBIO = {
    "abolish.01": ("agent", "what is abolished"),
    "alter.01": ("agent", "what changes", "state after", "state before", "location"),
    "begin.01": ("what begins", "where it begins"),
    "begin.02": ("what begins", "action begun"),
    "block.01": ("agent", "what is blocked"),
    "catalyse.01": ("enzyme or catalyst", "reaction"),
    "confer.01": ("agent", "property conferred", "recipient"),
    "decrease.01": ("agent", "what is lowered", "location"),
    "decrease.02": ("what falls", "location", "size of the fall"),
    "delete.01": ("agent", "what is deleted", "product"),
    "develop.01": ("what develops it", "what is developed", "outcome"),
    "disrupt.01": ("agent", "what is disrupted"),
    "eliminate.01": ("agent", "what is eliminated", "source"),
    "encode.01": ("coding sequence", "product"),
    "express.01": ("what is expressed", "its property", "location"),
    "generate.01": ("agent", "product"),
    "inhibit.01": ("agent", "inhibited entity", "inhibited process"),
    "initiate.01": ("agent", "what is started", "site", "location", "means"),
    "lead.01": ("cause", "what is led", "outcome"),
    "lose.01": ("loser", "what is lost", "circumstance"),
    "modify.01": ("agent", "what is modified", "means", "consequence"),
    "mutate.01": ("site", "what mutates", "molecular change", "change in phenotype"),
    "proliferate.01": ("what multiplies", "circumstance", "location"),
    "recognize.01": ("agent", "what is recognised"),
    "result.01": ("cause", "outcome"),
    "skip.01": ("agent", "what is skipped"),
    "splice.01": ("source sequence", "part spliced", "product", "location"),
    "splice.02": ("source sequence", "part cut out", "location", "purpose"),
    "transcribe.01": ("agent", "template", "site", "transcript", "location"),
    "transform.01": ("agent", "what is transformed", "state after"),
    "transform.02": ("what is inserted", "host"),
    "translate.01": ("product", "template", "location"),
    "translate.02": ("agent", "form after", "form before"),
    "translate.03": ("what is translated", "equivalent"),
    "truncate.01": ("cause", "what is shortened", "part removed", "point of the cut"),
}


def normalise_role(label: str) -> str:
    """Spell A0, arg0, ARG-0, AM-TMP or ARG-M-TMP as PropBank does. Other labels stay."""
    label = label.strip()
    match = _ROLE.fullmatch(label.upper())
    if match is None:
        return label
    link, number, modifier, function = match.groups("")
    return f"{link}ARG{number or 'M-' + modifier}{function}"


@cache
def _functions() -> dict[str, dict[str, str]]:
    table = json.loads(gzip.decompress(FUNCTIONS.read_bytes()))
    for tags in table.values():
        # Some hundreds of frame files tag ARG1 as the agent, and many of them ARG0 as the theme.
        if tags.get("1") == "PAG":
            tags["1"] = "PPT"
        if tags.get("0") == "PPT":
            tags["0"] = "PAG"
    return table | _CORRECTED


def role_function(role: str, sense: str | None) -> str | None:
    """PropBank's tag for what a roleset's numbered role is, such as "PAG" for an agent."""
    return _functions().get(sense or "", {}).get(role.removeprefix("ARG"))


def describe_role(role: str, *, sense: str | None, inventory: str | None) -> str:
    """A few words on a role, or "" for one that we do not know."""
    for prefix, link in (("R-", "refers to"), ("C-", "continues")):
        if role.startswith(prefix):
            base = describe_role(role.removeprefix(prefix), sense=sense, inventory=inventory)
            return f"{link}: {base}" if base else ""
    if inventory == "pasbio" and re.fullmatch("ARG[0-9]", role):
        descriptions = _PASBIO.get(sense or "", ())
        number = int(role[-1])
        return descriptions[number] if number < len(descriptions) else ""
    return _BY_FUNCTION.get(role_function(role, sense) or "") or _GENERAL.get(role, "")


def is_numbered(role: str) -> bool:
    """ARG0, ARG1 and so on, but no modifier, reference or continuation."""
    return role[3:].isdecimal()
