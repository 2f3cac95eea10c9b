"""The recipe's own choices. `.ci/run` runs all of its steps at a tiny size."""

from spacy_smartsub.corpus.recipe.prepare import without_copies
from spacy_smartsub.corpus.recipe.trees import take_trees

TEXTS = [
    "Yeast pumps were blocked, as copper blocks.",
    "Rain fills the northern rivers.",
    "Do it now.",
]
HELD_OUT = ["Copper blocks yeast pumps.", "Please do it now."]


def test_sentences_that_resemble_held_out_ones_are_kept_out_of_training(blank):
    docs, held_out, dropped = list(blank.pipe(TEXTS)), list(blank.pipe(HELD_OUT)), []
    assert [doc.text for doc in without_copies(docs, held_out, dropped.append)] == TEXTS[1:2]
    assert len(dropped) == 2 and "resembles a dev or test sentence" in str(dropped[0])
    taken = take_trees([(None, doc) for doc in docs], 100, HELD_OUT)
    assert [doc.text for _, doc in taken] == TEXTS[1:2]
