"""One damaged record costs only itself, or the run fails and names the place."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_smartsub import SmartsubError
from spacy_smartsub.inputs.reading import read_items

TEXTS = {str(100 + i): f"Drug {i} blocks, in part, the pump." for i in range(8)}


def article(key, text):
    body = f"<PMID>{key}</PMID><Article><ArticleTitle>{text}</ArticleTitle></Article>"
    return f"<PubmedArticle><MedlineCitation>{body}</MedlineCitation></PubmedArticle>\n"


# What opens a file, a record, what stands between two, and what closes it.
FORMATS = {
    "csv": ("id,text\n", '{},"{}"\n'.format, "", ""),
    "tsv": ("id\ttext\n", "{}\t{}\n".format, "", ""),
    "jsonl": ("", lambda key, text: json.dumps({"id": key, "text": text}) + "\n", "", ""),
    "json": ("[", lambda key, text: json.dumps({"id": key, "text": text}), ",\n", "]"),
    "nbib": ("", "PMID- {}\nTI  - {}\n".format, "\n", ""),
    "ris": ("", "TY  - JOUR\nID  - {}\nTI  - {}\nER  - \n".format, "\n", ""),
    "pubtator": ("", lambda key, text: f"{key}|t|{text}\n{key}|a|\n", "\n", ""),
    "xml": ("<PubmedArticleSet>\n", article, "", "</PubmedArticleSet>"),
}
DAMAGE = [b"\xff", b'"', b"\n", b"&", b"<", b"\0", b"\t", b",", b"}", b"\\", b"\n\n"]


def records(path):
    for item in read_items(path):
        try:
            yield item.record()
        except SmartsubError as error:
            assert path.name in str(error)


@pytest.mark.parametrize("ending", FORMATS)
@given(st.integers(1, 6), st.floats(0, 0.999), st.sampled_from([*DAMAGE, None]))
def test_the_other_records_come_out_unchanged(tmp_path_factory, ending, victim, where, damage):
    opening, write, gap, closing = FORMATS[ending]
    parts = [write(key, text).encode() for key, text in TEXTS.items()]
    place = int(where * (len(parts[victim]) - 1))
    parts[victim] = parts[victim][:place] + (damage or b"") + parts[victim][place + (not damage) :]
    path = tmp_path_factory.getbasetemp() / f"damaged.{ending}"
    path.write_bytes(opening.encode() + gap.encode().join(parts) + closing.encode())
    try:
        read = [(record.get("id"), record.get("text")) for record in records(path)]
    except SmartsubError as error:
        assert ending in ("json", "xml")
        assert "was not read" in str(error) and ("line" in str(error) or "item" in str(error))
    else:
        others = [pair for i, pair in enumerate(TEXTS.items()) if i != victim]
        assert [pair for pair in read if pair in others] == others
