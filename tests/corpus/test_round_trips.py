import pytest
from helpers import smartsub
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_smartsub import SmartsubError
from spacy_smartsub.annotation.frames import make_frame, write_frames
from spacy_smartsub.corpus.annotated import read_annotated
from spacy_smartsub.corpus.formats.props import format_props
from spacy_smartsub.corpus.gold import gold_record
from spacy_smartsub.corpus.items import format_record
from spacy_smartsub.corpus.records import doc_to_record, record_to_doc
from spacy_smartsub.text.sentences import set_sentence_starts

WORDS = st.sampled_from(["a", "NF-κB", "#", "*", "-", "(", "0", "1", "\\", '"', "é", "(V*)"])
ROLES = st.sampled_from(["ARG0", "ARG1", "ARGM-TMP", "R-ARG0", "C-V", "ARGR", "DOSE"])


@st.composite
def annotations(draw):
    words = draw(st.lists(WORDS, min_size=1, max_size=8))
    frames = []
    for verb in sorted(draw(st.sets(st.integers(0, len(words) - 1), max_size=3))):
        cuts = sorted({0, verb, verb + 1, len(words), *draw(st.sets(st.integers(0, len(words))))})
        pairs = zip(cuts, cuts[1:], strict=False)
        arguments = [(draw(ROLES), a, b) for a, b in pairs if a != verb and draw(st.booleans())]
        frames.append(((verb, verb + 1), arguments, draw(st.sampled_from([None, "go.01"]))))
    return words, frames


def summary(doc):
    spans = [(s.label_, s.kb_id_, s.start, s.end) for s in doc.spans["srl"]]
    return [token.text for token in doc], spans, doc._.srl_complete


@given(annotation=annotations())
def test_frames_survive_each_format(annotation, blank, tmp_path):
    doc = set_sentence_starts(Doc(blank.vocab, annotation[0]), [])
    write_frames(doc, [make_frame(doc, *frame, sense=sense) for *frame, sense in annotation[1]])
    doc._.srl_complete = True
    (tmp_path / "a.jsonl").write_text(format_record(gold_record(doc)))
    (tmp_path / "a.conll").write_text(format_props(doc, doc._.frames, words=True))
    DocBin(docs=[doc]).to_disk(tmp_path / "a.spacy")
    for name in ("a.jsonl", "a.conll", "a.spacy"):
        assert [summary(copy) for copy in read_annotated(tmp_path / name, blank)] == [summary(doc)]


def test_gold_and_other_keys_pass_through_and_predictions_do_not(blank):
    gold = [{"start": 1, "end": 2, "arguments": [{"role": "A0", "start": 0, "end": 1}]}]
    with pytest.raises(SmartsubError, match="note' is an unknown key"):
        record_to_doc({"text": "It rains", "gold": [{**gold[0], "note": "mine"}]}, blank)
    record = {"id": [1], "text": "It rains", "gold": gold, "frames": [{"start": 9}]}
    result = doc_to_record(record_to_doc(record, blank))
    assert result == {
        "format": 1,
        "id": [1],
        "gold": gold,
        "text": "It rains",
        "words": ["It", "rains"],
    }


def test_whitespace_between_given_words_moves_the_gold_with_it(blank):
    record = {"text": "It \n rains", "words": ["It", "rains"], "gold": [{"start": 1, "end": 2}]}
    result = doc_to_record(record_to_doc(record, blank))
    doc = record_to_doc(result, blank)
    assert doc.spans["srl_gold"][0].text == "rains"
    assert result["text"] == record["text"]


def test_props_are_conll_2005s(tmp_path):
    (tmp_path / "a.conll").write_text("Ann - (ARG0*)\nsold sell (V*)\nit - (ARGM-TMP*\nall - *)\n")
    assert smartsub("convert", tmp_path / "a.conll", tmp_path / "a.props").code == 0
    assert (tmp_path / "a.props").read_text() == "-\t(A0*)\nsell\t(V*)\n-\t(AM-TMP*\n-\t*)\n\n"
