from itertools import product

import numpy as np
import pytest
import spacy
import torch
from helpers import ROOT, fit
from spacy.cli.train import train
from spacy.tokens import Doc
from spacy.training import Example

from spacy_smartsub import SmartsubError, word_scores
from spacy_smartsub.corpus.formats.docbin import write_docbin
from spacy_smartsub.tasc.classifier import ATTENTIONS, ENCODERS, PAD, SCALINGS
from spacy_smartsub.tasc.wrapper import get_network, rank_words

TEXT = "a good film"


def documents(nlp):
    for noun, word in product(("film", "book", "meal", "long play"), ("good", "bad")):
        doc = nlp.make_doc(f"a {word} {noun}")
        doc.cats = {"POS": float(word == "good"), "NEG": float(word == "bad")}
        yield doc


def classifier(steps, **model):
    nlp = spacy.blank("en")
    if model.get("encoder") != "transformer":
        model = {"embeddings": None, "embedding_width": 16, **model}
    model = {"@architectures": "spacy-smartsub.TaSc.v1", "max_words": 50, **model}
    nlp.add_pipe("textcat", config={"model": model})
    return fit(nlp, [Example(doc, doc) for doc in documents(nlp)], steps, rate=0.003)


MODELS = [*product(SCALINGS, ATTENTIONS, ENCODERS[:4]), ("conv", "dot", "transformer")]


@pytest.mark.parametrize(("scaling", "attention", "encoder"), MODELS)
def test_each_model_learns_and_has_true_gradients(scaling, attention, encoder):
    steps = 15 if encoder == "transformer" else 50
    nlp = classifier(steps, scaling=scaling, attention=attention, encoder=encoder)
    assert nlp(TEXT).cats["POS"] > 0.5 > nlp("a bad film").cats["POS"]
    batched = list(nlp.pipe([TEXT, "a bad long play indeed", ""]))[0]
    assert batched.cats["POS"] == pytest.approx(nlp(TEXT).cats["POS"], abs=1e-5)
    for words in ([], ["qzx", "vvk"], ["pad"], [PAD, PAD]):
        scores = nlp.get_pipe("textcat").model.predict([Doc(nlp.vocab, words)])
        assert scores.sum() == pytest.approx(1, abs=1e-5)

    model = nlp.get_pipe("textcat").model
    found, network = rank_words(model, nlp(TEXT)), get_network(model).double()
    with torch.no_grad():
        alpha, scaled = network.attend([TEXT.split()])
        steps = 1e-4 * torch.eye(3)
        changes = network.classify(alpha + steps, scaled) - network.classify(alpha - steps, scaled)
    positive = nlp.get_pipe("textcat").labels.index("POS")
    np.testing.assert_allclose(found["grad"], changes[:, positive] / 2e-4, atol=1e-3)
    np.testing.assert_allclose(found["alpha_grad"], found["alpha"] * found["grad"], atol=1e-6)
    assert found["alpha"].sum() == pytest.approx(1)


def test_the_scores_follow_their_formulas():
    for scaling in SCALINGS:
        network = get_network(classifier(1, scaling=scaling).get_pipe("textcat").model).eval()
        (e,), (s,) = network.embed(["good"])
        weighted = network.u.weight[network.words["good"]] * e
        wanted = {"none": torch.tensor(1.0), "conv": network.channels(weighted).sum()}
        assert s.item() == pytest.approx(wanted.get(scaling, weighted.sum()).item(), abs=1e-6)
        assert network.u.weight.shape[1] == (16 if scaling == "feature" else 1)


@pytest.mark.parametrize("scaling", SCALINGS[1:])
@pytest.mark.parametrize("start", [0.0, 1.0])
def test_scores_start_where_asked(scaling, start):
    nlp = classifier(0, scaling=scaling, initial_score=start, max_words=10**5)
    scores = get_network(nlp.get_pipe("textcat").model).eval().embed(TEXT.split())[1]
    # Unless it is set, conv's bias is drawn at random.
    wanted = pytest.approx([start] * 3, abs=0.05 if start or scaling != "conv" else 0.9)
    assert scores.tolist() == wanted


def test_a_training_step_makes_no_gradient_as_large_as_the_table_of_scores():
    nlp, gradients = classifier(1, scaling="feature"), []
    u = get_network(nlp.get_pipe("textcat").model).u.weight
    u.register_hook(gradients.append)
    before = u.detach().clone()
    nlp.update([Example(doc, doc) for doc in documents(nlp)])
    assert [gradient.is_sparse for gradient in gradients] == [True] and (u != before).any()


def test_padding_gets_no_attention_and_the_word_pad_does():
    nlp = classifier(1)
    alpha = rank_words(nlp.get_pipe("textcat").model, Doc(nlp.vocab, ["pad", PAD]))["alpha"]
    assert alpha.tolist() == [1, 0]


def test_rankings_are_methods_of_the_explainer():
    nlp = classifier(60, encoder="mlp")
    for method in ("alpha", "grad", "alpha_grad", "mask"):
        config = {"target": "textcat", "method": method, "scope": "all"}
        nlp.add_pipe("smartsub_explainer", method, config=config)
    found = {e.method: e for e in nlp(TEXT)._.explanations}
    assert found["alpha_grad"].impact.argmax() == found["mask"].impact.argmax() == 1
    assert found["alpha"].impact.sum() == pytest.approx(1, abs=1e-5)
    scores = word_scores(nlp)
    assert scores[0][1] > scores[-1][1] and {scores[0][0], scores[-1][0]} & {"good", "bad"}


def test_mistakes_are_named(explain_with):
    with pytest.raises(SmartsubError, match="Choose from none, linear"):
        classifier(0, scaling="cubic")
    with pytest.raises(SmartsubError, match="TaSc"):
        explain_with("Zinc blocks it.", method="alpha")


def test_the_config_trains_and_the_model_loads(blank, tmp_path):
    write_docbin(tmp_path / "data.spacy", list(documents(blank)) * 40)
    overrides = {f"paths.{name}": str(tmp_path / "data.spacy") for name in ("train", "dev")}
    train(ROOT / "configs" / "tasc.cfg", tmp_path / "out", overrides=overrides)
    nlp = spacy.load(tmp_path / "out" / "model-last")
    assert nlp(TEXT).cats["POS"] > 0.7 and "good" in dict(word_scores(nlp))


def test_classes_of_a_multilabel_classifier_do_not_compete():
    nlp = spacy.blank("en")
    model = {"@architectures": "spacy-smartsub.TaSc.v1", "embeddings": None, "embedding_width": 16}
    nlp.add_pipe("textcat_multilabel", config={"model": {**model, "exclusive_classes": False}})
    docs = list(documents(nlp))
    for doc in docs:
        doc.cats = {"POS": doc.cats["POS"], "ANY": 1.0}
    cats = fit(nlp, [Example(doc, doc) for doc in docs], 60, rate=0.003)(TEXT).cats
    assert min(cats.values()) > 0.8
    nlp.replace_pipe("textcat_multilabel", "textcat_multilabel", config={"model": model})
    with pytest.raises(SmartsubError, match="exclusive_classes = false"):
        fit(nlp, [Example(doc, doc) for doc in docs], 1)


def test_a_byte_level_tokeniser_sees_each_word_with_its_leading_space():
    nlp = spacy.blank("en")
    model = {"@architectures": "spacy-smartsub.TaSc.v1", "embeddings": "FacebookAI/roberta-base"}
    nlp.add_pipe("textcat", config={"model": model})
    fit(nlp, [Example(doc, doc) for doc in documents(nlp)], 0)
    network = get_network(nlp.get_pipe("textcat").model)
    assert list(map(network.tokenizer.id_to_token, network._split("film"))) == ["Ġfilm"]
