"""PASBio's roles as PropBank's, so that the head can share what it learned from both.

PASBio numbers its roles roleset by roleset, and has only a few source sentences for each. The
head therefore scores PropBank-like roles, and its columns are then put into the roleset's order.
Saved weights depend on this table: a change to it needs a new format version.
"""

from collections.abc import Sequence

import numpy as np

from ..annotation.roles import count_pasbio_roles, normalise_role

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


def renumber(roleset: str, roles: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """roleset: "inventory:sense"

    RETURNS: for each BIO tag, the head's column that scores it, and a bias to add.
    """
    inventory, _, sense = roleset.partition(":")
    source, bias = list(roles), np.zeros(len(roles), dtype=np.float32)
    if inventory == "pasbio" and (count := count_pasbio_roles(sense)):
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
