"""Run in a process that has `rhyme` installed, and never imports it by name."""

import json
import sys
from pathlib import Path

import numpy as np
import spacy
from helpers import LABELS, river_tagger, smartsub
from spacy.tokens import DocBin, Span

import spacy_smartsub

TEXT, WANTED = "The river floods the bank", [0, 0.7, 0, 0, 0.9]
folder = Path(sys.argv[1])

(e,) = spacy_smartsub.explain(river_tagger, TEXT.split(), labels=LABELS, method="backwards")
np.testing.assert_allclose(e.impact, WANTED)

nlp = spacy.blank("en")
nlp.add_pipe("shores")
nlp.to_disk(folder / "nlp")
nlp.add_pipe("smartsub_explainer", config={"target": "shores", "method": "backwards"})
(e,) = nlp(TEXT)._.explanations
np.testing.assert_allclose(e.impact, WANTED)
assert e.substitutes[1] == ["revir"]

options = ["-m", folder / "nlp", "--target", "shores", "--method", "backwards"]
result = smartsub("explain", TEXT, *options)
assert "bank -> knab: vanishes" in result.out and "river(+0.70)" in result.out, result

doc = nlp.make_doc(TEXT)
doc.spans["true_shores"] = [Span(doc, 4, 5, "SHORE")]
DocBin(docs=[doc]).to_disk(folder / "gold.spacy")
files = ["--cache", folder / "cache", "-o", folder / "out.json"]
result = smartsub("evaluate", folder / "gold.spacy", *options, "--no-shortcuts", *files)
assert result.code == 0, result
found = json.loads((folder / "out.json").read_text())["methods"]
assert found["honesty"]["backwards"]["smart"]["value"] > 0.99
assert found["removal"]["backwards"]["delete"]["flip"]["value"] == 1
