"""Whether a sentence states, denies, hedges or asks what a frame says."""

import json

import pytest
import spacy
from helpers import ROOT, TINY_SRL, fit, smartsub
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_smartsub import relations
from spacy_smartsub.corpus.annotated import read_annotated


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "Imatinib did not reduce VEGF-induced activation of ERK.",
            {"reduce": "denied", "induced": "stated", "activation": "stated"},
        ),
        ("There is no doubt that smoking causes cancer.", {"causes": "stated"}),
        ("The drug never failed to lower the pressure.", {"lower": "stated"}),
        ("We cannot rule out that the drug damages the liver.", {"damages": "hedged"}),
        ("We tested whether aspirin inhibits COX-2.", {"inhibits": "asked", "tested": "stated"}),
        ("Aspirin appears to inhibit COX-2.", {"inhibit": "hedged"}),
        ("There was a non-significant reduction in stroke.", {"reduction": "denied"}),
        (
            "The council may close the bridge, but it did not sell it.",
            {"close": "hedged", "sell": "denied"},
        ),
    ],
)
def test_statuses(label, text, wanted):
    doc = label(text)
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(doc.vocab)
    assert wanted.items() <= {f.predicate.text: f.status for f in stored._.frames}.items()
    assert all(row["negated"] == (row["status"] == "denied") for row in relations(doc))


def test_the_word_that_denies_is_named_with_its_edit(nlp):
    (e,) = (e for e in nlp("Aspirin never inhibits COX-2.")._.explanations if e.label == "denied")
    assert e.span.text == "inhibits" and e.tokens[int(e.impact[:-1].argmax())].text == "never"
    assert [token.text for token, _ in e.minimal_edit.changes] == ["never"]


def test_training_learns_and_scores_it(tmp_path):
    statuses = {"never": "denied", "perhaps": "hedged", "often": "stated"}
    records = [
        {
            "text": f"Zinc {word} blocks it",
            "gold": [{"text": "blocks", "status": status}],
            "gold_complete": True,
        }
        for word, status in statuses.items()
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config=TINY_SRL)
    examples = [Example(nlp.make_doc(d.text), d) for d in read_annotated(tmp_path / "a.jsonl", nlp)]
    assert fit(nlp, examples, 60).evaluate(examples)["srl_status_f"] == 1
    assert [nlp(r["text"])._.frames[0].status for r in records] == list(statuses.values())


def test_a_model_that_never_learned_it_goes_by_its_own_negation():
    old = ROOT / "tests" / "fixtures" / "format2"
    text = json.loads((old / "explained.jsonl").read_text())["text"]
    frames = json.loads(smartsub("label", text, "-m", old / "pipeline", "-f", "jsonl").out)[
        "frames"
    ]
    assert frames and all(f["status"] == "stated" and f["status_is_inferred"] for f in frames)
