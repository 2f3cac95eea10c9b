"""precision="auto" is quick, and must still give one result in any batch."""

import threading

import numpy as np
import pytest
import spacy
import torch
from helpers import frames_of, sample_examples

import spacy_smartsub
from spacy_smartsub.neural.encoding import encode, find_transformer
from spacy_smartsub.neural.int8_encoder import Int8Encoder
from spacy_smartsub.neural.modes import using_threads
from spacy_smartsub.neural.pieces import cut_into_pieces
from spacy_smartsub.pretrained import BASE_ENCODER
from spacy_smartsub.pretrained.hub import load_base_encoder
from spacy_smartsub.runtime.batching import batch_for_threads
from spacy_smartsub.srl.int8_head import int8_head
from spacy_smartsub.text.sentences import Sentence

TEXTS = [
    "The drug blocks the kinase.",
    "Ann sold the old boat to a man from Leeds.",
    "It rains.",
    "Mice that lack the receptor fail to clear the virus, and die within days.",
]
ODD = [
    "Naïve T cells don't up-regulate IL-6 (µg/ml, [SEP] <s>).",
    "α-helix 细胞 😀 \N{SNOWMAN} ok",
    "word, and more words; " * 40,
    "x",
]


@pytest.fixture(scope="module")
def labeller():
    nlp = spacy.blank("en")
    nlp.add_pipe("srl")
    return nlp


def scores(doc):
    return doc.spans["srl"].attrs["scores"]


@pytest.mark.parametrize("precision", ["auto", "int8"])
def test_a_result_is_the_same_in_any_batch_and_close_to_float32(labeller, precision):
    labeller.get_pipe("srl").configure(precision="float32")
    exact = list(labeller.pipe(TEXTS))
    labeller.get_pipe("srl").configure(precision=precision)
    for text, doc, wanted in zip(TEXTS, labeller.pipe(TEXTS), exact, strict=True):
        assert scores(doc) == pytest.approx(scores(labeller(text)), abs=1e-5)
        assert frames_of(doc) == frames_of(wanted) and scores(doc) != scores(wanted)
        assert scores(doc) == pytest.approx(scores(wanted), abs=0.1)


@torch.no_grad()
def test_the_int8_encoder_ignores_neighbours_of_every_length(labeller):
    srl = labeller.get_pipe("srl")
    srl.load()
    layer, words = find_transformer(srl.model), " ".join(TEXTS).split()
    docs = [labeller.make_doc(" ".join(words[:n])) for n in range(1, len(words))]
    sentences = [Sentence.from_range(doc, 0, len(doc)) for doc in docs]
    quick, pieces = Int8Encoder(layer.transformer), cut_into_pieces(layer.tokenizer, sentences)
    alone = torch.cat([cut_into_pieces(layer.tokenizer, [s]).run(quick) for s in sentences])
    assert torch.equal(pieces.run(quick), alone)
    assert torch.cosine_similarity(alone, pieces.run(layer.transformer.eval())).min() > 0.98


@torch.no_grad()
def test_an_int8_lstm_ignores_its_neighbours_and_its_padding(labeller):
    head = labeller.get_pipe("srl").head
    exact, quick = head.layers[0], int8_head(head).layers[0]
    states = torch.randn(3, 9, head.hidden.in_features, generator=torch.manual_seed(0))
    states[0] /= 10
    lengths = torch.tensor([4, 9, 7])
    together = quick(states, lengths)
    assert torch.equal(together[:1, :4], quick(states[:1, :4], lengths[:1]))
    assert (together[1] - exact(states, lengths)[1]).abs().mean() < 0.01


def test_a_result_is_the_same_on_any_number_of_threads(labeller):
    labeller.get_pipe("srl").configure(precision="auto")
    found = []
    for threads in (1, 3):
        with using_threads(threads):
            found.append([s for doc in labeller.pipe(TEXTS * 30) for s in scores(doc)])
            assert torch.get_num_threads() == threads
    assert found[0] == pytest.approx(found[1], abs=1e-5)


@pytest.mark.parametrize("method", ["smart", "mask"])
def test_an_explanation_is_the_same_on_any_number_of_threads(method):
    nlp, found = spacy_smartsub.load(config={"components.smartsub_explainer.method": method}), []
    for threads in (1, 3):
        with using_threads(threads):
            docs = nlp.pipe(TEXTS)
            found.append(np.concatenate([e.impact for doc in docs for e in doc._.explanations]))
    np.testing.assert_allclose(*found, atol=1e-5)


def test_an_error_on_another_thread_reaches_the_caller(labeller):
    def fail(batch, reading):
        raise ValueError(threading.current_thread().name)

    sentences = [Sentence.from_range(d, 0, len(d)) for d in map(labeller.make_doc, TEXTS * 9)]
    labeller.get_pipe("srl").configure(precision="auto")
    with using_threads(2):
        with pytest.raises(ValueError, match="ThreadPool"):
            labeller.get_pipe("srl").reader().read_each(sentences, fail)
        assert torch.get_num_threads() == 2


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_threads_get_each_sentence_once_and_like_shares(threads):
    lengths = np.random.default_rng(0).integers(5, 60, 400)
    batches = batch_for_threads(lengths.tolist(), threads)
    assert sorted(i for batch in batches for i in batch) == list(range(400))
    shares = [sum(lengths[b].sum() for b in batches[k::threads]) for k in range(threads)]
    assert max(shares) < 1.05 * min(shares)
    assert batch_for_threads([7, 9], threads) == [[1, 0]]


def test_changed_weights_are_used_at_once(labeller):
    twin = labeller.get_pipe("srl").twin()
    twin.configure(precision="auto")
    before = scores(twin(labeller.make_doc(TEXTS[0])))
    layer = twin.head.hidden
    layer(torch.ones(layer.in_features)).sum().backward()
    torch.optim.Adam(layer.parameters(), lr=0.01, fused=True).step()
    assert scores(twin(labeller.make_doc(TEXTS[0]))) != before


def test_a_step_of_spacys_training_is_used_at_once():
    nlp = spacy.blank("en")
    srl = nlp.add_pipe("srl")
    examples = sample_examples(nlp, 2)
    optimizer = nlp.initialize(lambda: examples)
    before = scores(nlp(TEXTS[0]))
    nlp.update(examples, sgd=optimizer)
    assert before != scores(nlp(TEXTS[0])) == scores(srl.twin()(nlp.make_doc(TEXTS[0])))


def test_auto_falls_back_where_int8_cannot_run(tiny, tiny_path):
    assert tiny.get_pipe("srl").precision == "auto"
    exact = spacy.load(tiny_path, config={"components.srl.precision": "float32"})
    for example in sample_examples(tiny):
        assert scores(tiny(example.text)) == scores(exact(example.text)) != []


@pytest.mark.parametrize("name", [BASE_ENCODER, "FacebookAI/roberta-base"])
@torch.no_grad()
def test_pieces_give_the_vectors_of_spacy_transformers(blank, name):
    srl = blank.create_pipe("srl", config={"pretrained": None})
    layer = find_transformer(srl.model)
    load_base_encoder(layer, name, num_hidden_layers=2)
    sentences = [Sentence.from_range(doc, 0, len(doc)) for doc in blank.pipe(ODD)]
    wanted = encode(srl.tok2vec, srl.vocab, sentences)[0]
    vectors = cut_into_pieces(layer.tokenizer, sentences).run(layer.transformer.eval())
    np.testing.assert_allclose(vectors, wanted, atol=1e-4)
