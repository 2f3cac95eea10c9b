"""What each numbered role of each roleset is for, from the frame files' function tags."""

import json
from pathlib import Path

from ..annotation.roles import is_numbered
from ..corpus.formats.frame_files import read_rolesets
from ..storage.outputs import write_text
from .labels.usage import ENZYME


def write_functions(frame_files: Path, output: Path) -> None:
    table = {}
    for roleset in read_rolesets(frame_files, on_drop=lambda _: None):
        tags = {role[3:]: tag for role, tag in roleset.functions.items() if is_numbered(role)}
        for number in tags:
            if ENZYME.search(roleset.descriptions[f"ARG{number}"]):
                tags[number] = "CAU"
        table[roleset.sense] = tags
    write_text(output, json.dumps(table, sort_keys=True))
