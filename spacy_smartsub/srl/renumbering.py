"""PASBio's roles as PropBank's, so that the head can share what it learned from both.

PASBio numbers its roles roleset by roleset, and has only a few source sentences for each. The
head therefore scores PropBank-like roles, and its columns are then put into the roleset's order.
Saved weights depend on these tables: a change needs a new format version.
"""

from collections.abc import Sequence

import numpy as np

from ..annotation.roles import is_numbered, normalise_role

# How many numbered roles each roleset has.
_N_ROLES = {
    sense: count
    for count, senses in {
        2: "abolish.01 begin.01 begin.02 block.01 catalyse.01 disrupt.01 encode.01 "
        "generate.01 recognize.01 result.01 skip.01 transform.02 translate.03 ",
        3: "confer.01 decrease.01 decrease.02 delete.01 develop.01 eliminate.01 express.01 "
        "inhibit.01 lead.01 lose.01 proliferate.01 transform.01 translate.01 translate.02 ",
        4: "modify.01 mutate.01 splice.01 splice.02 truncate.01 ",
        5: "alter.01 initiate.01 transcribe.01 ",
    }.items()
    for sense in senses.split()
}
# What ARG0, ARG1, ... of a roleset resemble, where that is not the role of the same number.
_RESEMBLES = {
    "alter.01": "A0 A1 A2 A3 AM-LOC",
    "begin.01": "A1 AM-LOC",
    "decrease.01": "A0 A1 AM-LOC",
    "decrease.02": "A1 AM-LOC A2",
    "express.01": "A1 AM-PRD AM-LOC",
    "initiate.01": "A0 A1 A2 AM-LOC AM-MNR",
    "lose.01": "A0 A1 AM-CAU",
    "modify.01": "A0 A1 AM-MNR AM-PRD",
    "mutate.01": "A0 A1 A2 AM-PRD",
    "proliferate.01": "A1 AM-ADV AM-LOC",
    "result.01": "A1 A2",
    "splice.01": "A1 A3 A2 AM-LOC",
    "splice.02": "A2 A1 AM-LOC AM-PRP",
    "transcribe.01": "A0 A1 A3 A2 AM-LOC",
    "transform.02": "A1 A2",
    "translate.01": "A2 A1 AM-LOC",
    "translate.02": "A0 A2 A1",
    "translate.03": "A1 A2",
}
# A number that the roleset lacks is unlikely, but the corpus has a few.
_PENALTY = -6.0
# PASBio seldom marks modifiers, references or continuations. Chosen on dev.
_MODIFIER_PENALTY = -3.0


def like_propbank(role: str, sense: str | None) -> str:
    """The PropBank role that a PASBio roleset's numbered role resembles."""
    roles = _RESEMBLES.get(sense or "", "").split()
    is_listed = is_numbered(role) and int(role[3:]) < len(roles)
    return normalise_role(roles[int(role[3:])]) if is_listed else role


def renumber(roleset: str, roles: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """roleset: "inventory:sense"

    RETURNS: for each BIO tag, the head's column that scores it, and a bias to add.
    """
    inventory, _, sense = roleset.partition(":")
    source, bias = list(roles), np.zeros(len(roles), dtype=np.float32)
    if inventory == "pasbio" and (count := _N_ROLES.get(sense)):
        for number, like in enumerate(map(normalise_role, _RESEMBLES.get(sense, "").split())):
            if f"ARG{number}" in roles and like in roles:
                i, j = roles.index(f"ARG{number}"), source.index(like)
                source[i], source[j] = source[j], source[i]
        for i, role in enumerate(roles):
            is_numbered = len(role) == 4 and role.startswith("ARG") and role[3].isdecimal()
            if int(role[3]) >= count if is_numbered else source[i] != role:
                bias[i] = _PENALTY
            if role.startswith(("ARGM-", "R-", "C-")) and role != "ARGM-NEG":
                bias[i] += _MODIFIER_PENALTY
    columns = [0, *(2 * roles.index(role) + k for role in source for k in (1, 2))]
    return np.array(columns), np.concatenate([[np.float32(0)], bias.repeat(2)])
