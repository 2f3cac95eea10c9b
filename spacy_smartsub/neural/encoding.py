"""Running a `tok2vec` layer on bare sentences, each one unaware of the others."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..text.sentences import Words, set_sentence_starts
from .windows import sentence_windows


def find_transformer(model: Model) -> Any:
    """The spacy-transformers layer inside `model`, or None."""
    return next((node for node in model.walk() if "set_transformer" in node.attrs), None)


def find_listeners(model: Model) -> list[Any]:
    return [node for node in model.walk() if hasattr(node, "upstream_name")]


def make_docs(sentences: Sequence[Words], vocab: Vocab | None = None) -> list[Doc]:
    """Fresh Docs, since a copied one keeps stale vectors. One token stays one token."""
    vocab = Vocab() if vocab is None else vocab
    return [Doc(vocab, list(s.words), list(s.spaces)) for s in sentences]


def encode(
    tok2vec: Model, vocab: Vocab, sentences: Sequence[Words], *, is_train: bool = False
) -> tuple[Any, Callable[[Any], Any]]:
    """RETURNS: the (n_words, width) vectors of all sentences in a row, and their backprop."""
    transformer = find_transformer(tok2vec)
    if transformer is not None and transformer.attrs["get_spans"] is sentence_windows:
        # The windows keep sentences apart, and one Doc saves the wrapper's cost for each.
        words = [word for sentence in sentences for word in sentence.words]
        spaces = [space for sentence in sentences for space in (*sentence.spaces[:-1], True)]
        starts = accumulate(len(sentence.words) for sentence in sentences[:-1])
        docs = [set_sentence_starts(Doc(vocab, words, spaces), starts)]
    else:
        docs = make_docs(sentences, vocab)
    vectors, backprop = tok2vec(docs, is_train)
    lengths = tok2vec.ops.asarray1i([len(doc) for doc in docs])
    return (
        tok2vec.ops.xp.concatenate(vectors),
        lambda gradient: backprop(tok2vec.ops.unflatten(gradient, lengths)),
    )
