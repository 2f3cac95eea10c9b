"""The shipped models' floors, on the real corpora."""

import pytest
from helpers import DATA, needs_corpora
from spacy.training import Example

import spacy_smartsub
from spacy_smartsub.corpus.examples import copy_tokens, join_hyphens, name_predicates
from spacy_smartsub.corpus.families import split_by_family
from spacy_smartsub.corpus.formats.ewt import read_ewt
from spacy_smartsub.corpus.formats.pasbio import read_pasbio
from spacy_smartsub.evaluation.amr import amr_probes
from spacy_smartsub.evaluation.craft import craft_probes
from spacy_smartsub.evaluation.prose import score_probes
from spacy_smartsub.pretrained import ACCURATE, FOLDER
from spacy_smartsub.srl.scorer import score_srl


@pytest.fixture(scope="module")
def general():
    return spacy_smartsub.load("general", exclude=["smartsub_explainer"])


@pytest.fixture(scope="module")
def ewt(general):
    folders = (DATA / "ud-ewt", DATA / "propbank-ewt")
    return list(read_ewt(*folders, "test", general.vocab, on_drop=lambda _: None))


def score(nlp, docs, tokenise=copy_tokens, given=True):
    inputs = [name_predicates(tokenise(d), d._.frames) if given else tokenise(d) for d in docs]
    return score_srl(map(Example, nlp.pipe(inputs), docs))


def test_the_packages_weights_stay_within_their_sizes():
    total, accurate = (sum(f.stat().st_size for f in d.rglob("*")) for d in (FOLDER, ACCURATE))
    assert 1e6 < total - accurate <= 14e6 and 1e6 < accurate <= 9e6


@needs_corpora
def test_real_biomedical_prose(general):
    craft = score_probes(general, list(craft_probes(DATA / "craft", "dev"))[::6])
    graphs = list(amr_probes(DATA / "bio-amr" / "alignment-release-dev-bio.txt"))[::4]
    assert (
        craft["subjects and objects"]["value"] >= 0.885 and craft["whole phrases"]["value"] >= 0.92
    )
    assert score_probes(general, graphs)["role numbers"]["value"] >= 0.6


@needs_corpora
def test_ewt(general, ewt):
    scores = score(general, ewt)
    assert scores["srl_arg_f"] >= 0.805 and scores["srl_sense_acc"] >= 0.92
    found = score(general, ewt, given=False)["srl_pred_f"]
    print(f"Predicate F1 on the treebank's tokens: {found:.4f}")
    assert found >= 0.95


@pytest.fixture(scope="module")
def pasbio(general):
    """Argument F1 on unseen families: as tokenised, and with hyphenated terms whole."""
    docs = split_by_family(read_pasbio(DATA / "pasbio", general, on_drop=lambda _: None))["test"]
    return [score(general, docs, tokenise)["srl_arg_f"] for tokenise in (copy_tokens, join_hyphens)]


@needs_corpora
def test_unseen_pasbio_families_under_either_tokeniser(pasbio):
    usual, joined = pasbio
    assert usual >= 0.52 and joined >= usual - 0.03


@needs_corpora
def test_unseen_pasbio_families_reach_55(pasbio):
    assert pasbio[0] >= 0.55


@needs_corpora
def test_the_accurate_model_beats_the_default(general, ewt):
    accurate = spacy_smartsub.load(
        "accurate", exclude=["smartsub_explainer"], config={"components.srl.domain": "general"}
    )
    probes = list(craft_probes(DATA / "craft", "dev"))[::6]
    small, large = (
        (
            score_probes(nlp, probes)["subjects and objects"]["value"],
            score(nlp, ewt[::4])["srl_arg_f"],
        )
        for nlp in (general, accurate)
    )
    assert large[0] >= max(0.9, small[0]) and large[1] >= max(0.83, small[1])
