from helpers import DATA, needs_corpora

from spacy_smartsub.extraction.effect_model import shipped_effects
from spacy_smartsub.recipe.labels import judged_rows
from spacy_smartsub.recipe.training.effects import article_examples


@needs_corpora
def test_the_labels_find_their_claims_and_none_is_from_a_test_article(label):
    lines = judged_rows._LABELS.read_text().splitlines()
    scored = (DATA / "evidence-inference" / "splits" / "test_article_ids.txt").read_text().split()
    assert {line.split()[0].removeprefix("PMC") for line in lines}.isdisjoint(scored)
    paragraphs = list(judged_rows.read_judged(DATA))
    assert len(paragraphs) == len(lines)
    some = paragraphs[::30]
    examples = [e for p in some for e in article_examples(p, label(p.text), shipped_effects())]
    assert len(examples) >= 0.85 * sum(len(p.verdicts) for p in some)
