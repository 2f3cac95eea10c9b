import codecs
import unicodedata

import pytest
from helpers import DATA, ROOT, frames_of, needs_corpora
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_smartsub import SmartsubError, limits
from spacy_smartsub.annotation.frames import find_overlap
from spacy_smartsub.corpus.annotated import read_annotated
from spacy_smartsub.corpus.families import family_of, find_families, split_by_family
from spacy_smartsub.corpus.formats.ewt import read_ewt
from spacy_smartsub.corpus.formats.pasbio import read_pasbio
from spacy_smartsub.corpus.items import parse_record
from spacy_smartsub.corpus.records import record_to_doc
from spacy_smartsub.inputs.reading import read_items
from spacy_smartsub.recipe.data.templates import make_template_docs

FORMATS = ROOT / "tests" / "fixtures" / "formats"
SOLD = ("sold", [("ARG0", "Zoë"), ("ARG1", "boats"), ("ARGM-TMP", "today")])
EXPECTED = {
    "pasbio.xml": [
        [("blocked", [("ARG0", "café tea"), ("ARG1", "the pump"), ("ARGM-MNR", "at once")])]
    ],
    "frames.xml": [[("sold", [("ARG0", "Zoë"), ("ARG1", "the boats"), ("C-V", "off")])]],
    "2005.conll": [[SOLD], []],
    "2012.conll": [[SOLD]],
    "gold.jsonl": [[("sold", [("ARG0", "Zoë")])], [("rains", [])]],
    "plain.txt": ["Zoë sold\nthe boats.", "It rains."],
}
SAVED = {
    "clean": str.encode,
    "marked": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: f"\n{text}\n \n".encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


def read(path, blank):
    if path.suffix == ".txt":
        return [item.record()["text"] for item in read_items(path)]
    return [frames_of(doc) for doc in read_annotated(path, blank)]


def sample(name):
    return (FORMATS / name).read_text("utf-8")


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(name, way, blank, tmp_path):
    path = tmp_path / f"é {name}"
    path.write_bytes(SAVED[way](sample(name)))
    assert read(path, blank) == EXPECTED[name]


@pytest.mark.parametrize("name", EXPECTED)
def test_windows_1252_is_read_where_declared_and_else_refused_by_line(name, blank, tmp_path):
    path = tmp_path / name
    path.write_bytes(sample(name).encode("cp1252"))
    if name == "pasbio.xml":
        assert read(path, blank) == EXPECTED[name]
    else:
        with pytest.raises(SmartsubError, match=r"line \d"):
            read(path, blank)


@pytest.mark.parametrize(
    ("name", "sense", "complete"),
    [
        ("pasbio.xml", "block.01", False),
        ("frames.xml", "sell_off.02", False),
        ("2005.conll", "sell.01", True),
        ("2012.conll", "sell.01", True),
    ],
)
def test_senses_and_completeness(name, sense, complete, blank):
    doc = next(read_annotated(FORMATS / name, blank))
    assert (doc._.frames[0].sense, doc._.srl_complete) == (sense, complete)


@pytest.mark.parametrize(("name", "word"), [("pasbio.xml", "Café"), ("frames.xml", ">Zoë<")])
def test_an_argument_matches_its_text_however_accents_are_composed(name, word, blank, tmp_path):
    (tmp_path / name).write_text(sample(name).replace(word, unicodedata.normalize("NFD", word)))
    assert read(tmp_path / name, blank) == EXPECTED[name]


def test_xml_in_two_encodings_is_refused(blank, tmp_path):
    (tmp_path / "a.xml").write_bytes(sample("pasbio.xml").encode().replace(b"Tea ", b"Tea\xa0"))
    with pytest.raises(SmartsubError, match="line 3: UTF-8"):
        read(tmp_path / "a.xml", blank)


def test_a_dropped_example_is_reported_with_its_reason(blank, tmp_path):
    (tmp_path / "a.xml").write_text(sample("pasbio.xml").replace(">the pump<", ">the pum<"))
    (tmp_path / "b.xml").write_text("<PASBIO>")
    dropped = []
    assert read_pasbio(tmp_path, blank, on_drop=dropped.append) == []
    assert "not well-formed" in str(dropped[0])
    assert "a.xml, line 3: ARG1 'the pum' does not match" in str(dropped[1])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("2005.conll", "(A1*)", "(A1*", "line 4: .* balanced"),
        ("2005.conll", "today NN", "today", "line 4: 5 columns"),
        ("2005.conll", "(V*)", "*", "no \\(V\\*\\)"),
        ("gold.jsonl", '"end": 1}', '"end": 31}', "line 1: argument A0 ends at token 31"),
        ("gold.jsonl", '"id": 2', '"id": 2, "id": 3', "line 2: the key 'id' occurs twice"),
        ("gold.jsonl", '"id": 2', '"format": 2', "line 2: .*newer"),
        ("gold.jsonl", '"id": 2', '"text": "It pours"', "line 2: 'words' do not spell"),
        ("gold.jsonl", '"A0"', '"A0", "text": "Ann"', "line 1: .*'Ann'"),
        ("gold.jsonl", "Zoë sold", "Zoë\xa0sold", "line 1: the whitespace at character 3"),
        ("gold.jsonl", "Zoë", "\\ud800", "line 1: .*surrogate"),
    ],
)
def test_errors_give_file_line_and_cause(name, old, new, message, blank, tmp_path):
    (tmp_path / name).write_text(sample(name).replace(old, new))
    with pytest.raises(SmartsubError, match=message):
        read(tmp_path / name, blank)


BOMB = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))


@pytest.mark.parametrize(
    "document",
    [
        '<!DOCTYPE a [<!ENTITY e SYSTEM "SECRET">]><a>&e;</a>',
        '<!DOCTYPE a SYSTEM "SECRET"><a>&e;</a>',
        f'<!DOCTYPE a [<!ENTITY e0 "ha">{BOMB}]><a b="&e9;">&e9;</a>',
        "<a>" * 5000 + "</a>" * 5000,
    ],
    ids=["entity", "dtd", "bomb", "deep"],
)
def test_hostile_xml_is_refused(document, blank, tmp_path):
    (tmp_path / "secret").write_text('<!ENTITY e "hidden">')
    (tmp_path / "a.xml").write_text(document.replace("SECRET", (tmp_path / "secret").as_uri()))
    with pytest.raises(SmartsubError, match="entities|not well-formed") as caught:
        read(tmp_path / "a.xml", blank)
    assert "hidden" not in str(caught.value)


def test_limits(blank, tmp_path, monkeypatch):
    for depth in (101, 10**5):
        with pytest.raises(SmartsubError, match="nested deeper"):
            parse_record('{"a":' * depth + "1" + "}" * depth)
    with pytest.raises(SmartsubError, match="1,000,001 characters"):
        record_to_doc({"text": "a" * 1_000_001}, blank)
    monkeypatch.setattr(limits, "MAX_LINE_CHARACTERS", 50)
    with pytest.raises(SmartsubError, match="line 1: longer than"):
        read(FORMATS / "gold.jsonl", blank)


NOISE = [
    b"",
    b"\n",
    b" ",
    b"*",
    b"(",
    b")",
    b"-",
    b'"',
    b"[]",
    b"{}",
    b"null",
    b"-1",
    b"9",
    b"<",
    b"\xff",
    b"&",
    b"1e9",
    b"/",
]


@pytest.mark.parametrize("name", EXPECTED)
@settings(max_examples=250)
@given(
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 8), st.sampled_from(NOISE)),
        min_size=1,
        max_size=3,
    )
)
def test_only_our_error_escapes_from_a_mangled_file(name, edits, blank, tmp_path):
    data = (FORMATS / name).read_bytes()
    for place, length, noise in edits:
        start = int(place * len(data))
        data = data[:start] + noise + data[start + length :]
    (tmp_path / name).write_bytes(data)
    try:
        assert isinstance(read(tmp_path / name, blank), list)
    except SmartsubError as error:
        assert name in str(error)


def test_a_cut_spacy_file_is_named(blank, tmp_path):
    (tmp_path / "a.spacy").write_bytes(b"x\x9c")
    with pytest.raises(SmartsubError, match="a.spacy: not a whole"):
        read(tmp_path / "a.spacy", blank)


def test_template_sentences_have_one_sound_frame_each(blank):
    docs = list(make_template_docs(blank, 200))
    assert [doc.text for doc in docs] == [doc.text for doc in make_template_docs(blank, 200)]
    for doc in docs:
        (frame,) = doc._.frames
        assert frame.arguments and not find_overlap(frame) and not doc._.srl_complete
        assert (" not " in doc.text) == any(a.role == "ARGM-NEG" for a in frame.arguments)


def test_paraphrases_share_a_family():
    texts = [
        "Copper blocks yeast pumps.",
        "Yeast pumps were blocked, as copper blocks.",
        "Rain fills rivers.",
    ]
    families = find_families(texts)
    assert families[texts[0]] == families[texts[1]] != families[texts[2]]


@needs_corpora
def test_pasbio_is_kept_and_split_by_family(blank):
    dropped = []
    docs = read_pasbio(DATA / "pasbio", blank, on_drop=dropped.append)
    assert len(docs) >= 7000 and len(docs) + len(dropped) == 7132
    splits = split_by_family(docs)
    assert [len(own) for own in splits.values()] == [4087, 1506, 1164, 327]
    train, dev, test, aside = (set(map(family_of, own)) for own in splits.values())
    assert not train & dev and not train & test and not dev & test and aside <= train
    assert not {doc.text for doc in splits["train"]} & {doc.text for doc in splits["paraphrases"]}


@needs_corpora
def test_ewt_is_joined_with_its_spans(blank):
    dropped = []
    docs = list(
        read_ewt(
            DATA / "ud-ewt", DATA / "propbank-ewt", "test", blank.vocab, on_drop=dropped.append
        )
    )
    assert (len(docs), len(dropped), sum(len(doc._.frames) for doc in docs)) == (2058, 12, 4795)
    assert sum("n't" in doc.text for doc in docs) > 20 * sum(" n't" in doc.text for doc in docs)


def test_a_hyphen_for_an_absent_pasbio_argument_is_none(blank, tmp_path):
    text = sample("pasbio.xml").replace("</example>", '<arg n="2">-</arg></example>')
    (tmp_path / "a.xml").write_text(text)
    assert (
        text != sample("pasbio.xml") and read(tmp_path / "a.xml", blank) == EXPECTED["pasbio.xml"]
    )


def test_frame_files_without_offsets_are_read(blank, tmp_path):
    (tmp_path / "a.xml").write_text(
        '<frameset><predicate lemma="sell"><roleset id="sell.01"><example>'
        "<text>Ann sold boats</text>"
        '<arg n="0">Ann</arg><rel>sold</rel><arg n="m" f="mnr">boats</arg></example></roleset>'
        "</predicate></frameset>"
    )
    assert read(tmp_path / "a.xml", blank) == [[("sold", [("ARG0", "Ann"), ("ARGM-MNR", "boats")])]]
