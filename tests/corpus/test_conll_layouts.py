import json

import pytest
from helpers import frames_of, smartsub
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_smartsub import SmartsubError
from spacy_smartsub.corpus.annotated import read_annotated

# A word, its lemma if it is a predicate, and a cell for each frame.
SENTENCES = [
    [
        ("Zinc", "-", "(ARG0*)"),
        ("blocks", "block", "(V*)"),
        ("the", "-", "(ARG1*"),
        ("pump", "-", "*)"),
    ],
    [
        ("Rats", "-", "(ARG0*)", "(ARG0*)"),
        ("ran", "run", "(V*)", "*"),
        ("and", "-", "*", "*"),
        ("ate", "eat", "*", "(V*)"),
    ],
]
WANTED = [
    [("blocks", [("ARG0", "Zinc"), ("ARG1", "the pump")])],
    [("ran", [("ARG0", "Rats")]), ("ate", [("ARG0", "Rats")])],
]
LAYOUTS = {
    "2005": "{word} {lemma} {props}",
    "2005 with senses": "{word} NN {number} {lemma} {props}",
    "numbered": "{count} {word} {lemma} {props}",
    "propbank-release": "doc 0 {i} {word} NN * {lemma} {roleset} {props}",
    "2012": "doc 0 {i} {word} NN * {lemma} {number} - - * {props} -",
    "2012 without its last column": "doc 0 {i} {word} NN * {lemma} {number} - - * {props}",
}


def table(layout):
    rows = []
    for sentence in SENTENCES:
        for i, (word, lemma, *props) in enumerate(sentence):
            number, roleset = ("-", "-") if lemma == "-" else ("01", f"{lemma}.01")
            cells = {"word": word, "lemma": lemma, "number": number, "roleset": roleset}
            rows.append(
                LAYOUTS[layout].format(i=i, count=i + 1, props=" ".join(props), **cells).split()
            )
        rows.append([])
    return rows


def read(rows, blank, folder, gap=" "):
    (folder / "a.conll").write_text("".join(gap.join(row) + "\n" for row in rows))
    return [frames_of(doc) for doc in read_annotated(folder / "a.conll", blank)]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("gap", [" ", "\t", "    "])
def test_each_layout_gives_the_same_frames(layout, gap, blank, tmp_path):
    assert read(table(layout), blank, tmp_path, gap) == WANTED


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=150)
@given(
    damage=st.sampled_from(["drop", "double"]),
    where=st.sampled_from([*([row] for row in range(9)), range(4), range(5, 9)]),
    column=st.integers(0, 13),
)
def test_lost_or_doubled_cells_give_the_right_frames_or_our_error(
    layout, damage, where, column, blank, tmp_path
):
    rows = table(layout)
    for row in where:
        cell = rows[row][column : column + 1]
        rows[row][column : column + 1] = cell * 2 * (damage == "double")
    try:
        assert read(rows, blank, tmp_path) == WANTED
    except SmartsubError as error:
        assert "a.conll, line" in str(error)


@pytest.mark.parametrize("layout", LAYOUTS)
@given(rows_lost=st.integers(1, 3))
def test_a_file_cut_short_gives_our_error(layout, rows_lost, blank, tmp_path):
    with pytest.raises(SmartsubError, match="a.conll, line"):
        read(table(layout)[: -1 - rows_lost], blank, tmp_path)


@pytest.mark.parametrize(
    ("row", "name"),
    [
        ("1 Go go VERB VB _ 0 root _ _", "CoNLL-U"),
        ("1 Go go go VB VB _ _ 0 0 ROOT ROOT Y go.01 _", "CoNLL-2009"),
    ],
)
def test_dependency_formats_are_refused_by_name(row, name, blank, tmp_path):
    with pytest.raises(SmartsubError, match=name):
        read([row.split()], blank, tmp_path)


def test_predictions_can_be_exported_and_the_choice_is_never_silent(tmp_path):
    gold = [{"text": "blocks", "arguments": [{"role": "ARG4", "text": "Zinc"}]}]
    source, found, props = (tmp_path / name for name in ("a.jsonl", "b.jsonl", "c.props"))
    source.write_text(json.dumps({"text": "Zinc blocks it", "gold": gold}))
    assert smartsub("label", "-i", source, "-o", found).code == 0
    assert "--frames predicted" in smartsub("convert", found, props).err and not props.exists()
    smartsub("convert", found, props, "--frames", "predicted")
    assert props.read_text() == "-\t(A0*)\nblock\t(V*)\n-\t(A1*)\n\n"
    smartsub("convert", found, props, "--frames", "gold")
    assert props.read_text() == "-\t(A4*)\nblock\t(V*)\n-\t*\n\n"


def test_gold_by_words_needs_offsets_for_words_that_occur_twice(blank, tmp_path):
    gold = [{"text": "eat", "arguments": [{"role": "ARG0", "text": "fish"}]}]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Big fish eat fish", "gold": gold}))
    with pytest.raises(SmartsubError, match='2 times.*"start_char": 4, "end_char": 8'):
        list(read_annotated(tmp_path / "a.jsonl", blank))
