"""Every registered name.

Each `spacy.blank()` in the environment imports this module, so the real code is imported on use.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry
from thinc.api import Model

from .annotation import extensions
from .errors import SmartsubError
from .explainer.settings import Settings, with_settings
from .limits import MAX_DOCUMENT_VARIANTS
from .migrations import PHRASE_WIDTH
from .pretrained import BASE_ENCODER

extensions.register()

DEFAULT_SRL_MODEL = {
    "@architectures": "spacy-smartsub.SRL.v1",
    "tok2vec": {
        "@architectures": "spacy-transformers.Tok2VecTransformer.v3",
        "name": BASE_ENCODER,
        "get_spans": {"@misc": "spacy-smartsub.sentence_windows.v1"},
        # A "[SEP]" typed by the user is only text.
        "tokenizer_config": {"use_fast": True, "split_special_tokens": True},
        "pooling": {"@layers": "reduce_mean.v1"},
    },
}


@Language.factory(
    "srl",
    assigns=["doc.spans"],
    default_config={
        "model": DEFAULT_SRL_MODEL,
        "pretrained": "biomedical",
        "domain": None,
        "base_encoder": None,
        "frame_files": None,
        "precision": "auto",
        "scorer": {"@scorers": "spacy-smartsub.srl_scorer.v1"},
    },
    default_score_weights={
        "srl_arg_f": 0.8,
        "srl_arg_p": None,
        "srl_arg_r": None,
        "srl_pred_f": 0.1,
        "srl_sense_acc": 0.1,
        "srl_status_f": 0.0,
        "srl_status_per_type": None,
        "srl_arg_per_type": None,
    },
)
def make_srl(
    nlp: Language,
    name: str,
    model: Model,
    pretrained: str | None,
    domain: str | None,
    base_encoder: str | None,
    frame_files: str | None,
    precision: str,
    scorer: Callable | None,
) -> Any:
    from .neural.turns import share_models
    from .srl.component import SemanticRoleLabeller
    from .teaching.rehearsal import Rehearsal

    extensions.claim(extensions.LABELLER, name)
    share_models(nlp)
    return SemanticRoleLabeller(
        nlp,
        model,
        name,
        pretrained=pretrained,
        domain=domain,
        base_encoder=base_encoder,
        frame_files=frame_files,
        precision=precision,
        scorer=scorer,
        make_rehearsal=Rehearsal,
    )


@Language.factory(
    "smartsub_explainer",
    assigns=["doc._.explanations"],
    default_config={
        "target": "srl",
        **Settings.defaults(),
        "candidates": None,
        "base_encoder": None,
        "labels": None,
        "predicates": None,
        "on_demand": False,
        "max_variants": MAX_DOCUMENT_VARIANTS,
    },
)
@with_settings
def make_explainer(
    nlp: Language,
    name: str,
    target: str,
    candidates: str | None,
    base_encoder: str | None,
    labels: list[str] | None,
    predicates: list[str] | None,
    on_demand: bool,
    max_variants: int,
    **settings: Any,
) -> Any:
    from .explainer.pipe import Explainer
    from .explainer.selection import Selection
    from .neural.turns import share_models

    extensions.claim(extensions.EXPLAINER, name)
    share_models(nlp)
    return Explainer(
        nlp,
        name,
        target=target,
        settings=Settings(**settings),
        selection=Selection(labels, predicates),
        candidates=candidates,
        base_encoder=base_encoder,
        on_demand=on_demand,
        max_variants=max_variants,
    )


@Language.factory(
    "smartsub_transformers",
    assigns=["doc.ents", "doc.cats"],
    default_config={"source": None, "classes": None, "threshold": None},
)
def make_transformers_pipe(
    nlp: Language, name: str, source: str | None, classes: list[str] | None, threshold: float | None
) -> Any:
    from .external.annotator import TransformersPipe

    return TransformersPipe(name, source, classes, threshold)


@registry.architectures("spacy-smartsub.TaSc.v1")
def make_tasc_model(
    scaling: str = "linear",
    attention: str = "tanh",
    encoder: str = "lstm",
    embeddings: str | None = BASE_ENCODER,
    embedding_width: int = 128,
    max_words: int = 16_000,
    nO: int | None = None,
    initial_score: float = 1.0,
    exclusive_classes: bool = True,
) -> Model:
    from .tasc.wrapper import build_tasc

    return build_tasc(
        scaling=scaling,
        attention=attention,
        encoder=encoder,
        embeddings=embeddings,
        embedding_width=embedding_width,
        max_words=max_words,
        n_classes=nO,
        initial_score=initial_score,
        exclusive_classes=exclusive_classes,
    )


@registry.architectures("spacy-smartsub.SRL.v1")
def make_srl_model(
    tok2vec: Model,
    hidden_width: int = 160,
    depth: int = 2,
    dropout: float = 0.2,
    word_dropout: float = 0.1,
    bfloat16: bool = True,
    phrase_width: int = PHRASE_WIDTH,
) -> Model:
    from .srl.architecture import build_srl

    return build_srl(
        tok2vec,
        hidden_width=hidden_width,
        depth=depth,
        dropout=dropout,
        word_dropout=word_dropout,
        bfloat16=bfloat16,
        phrase_width=phrase_width,
    )


@registry.scorers("spacy-smartsub.srl_scorer.v1")
def make_srl_scorer() -> Callable:
    from .srl.scorer import score_srl

    return score_srl


@registry.misc("spacy-smartsub.sentence_windows.v1")
def make_sentence_windows() -> Callable:
    from .neural.windows import sentence_windows

    return sentence_windows


@registry.readers("spacy-smartsub.TrainingCorpus.v1")
def make_training_corpus(
    path: Path | None, family_weight: float = 0.0, complete_weight: float = 1.0
) -> Callable:
    from .corpus.examples import TrainingCorpus

    return TrainingCorpus(_corpus_path(path), family_weight, complete_weight)


@registry.readers("spacy-smartsub.PredicatesGivenCorpus.v1")
def make_predicates_given_corpus(path: Path | None) -> Callable:
    from .corpus.examples import PredicatesGivenCorpus

    return PredicatesGivenCorpus(_corpus_path(path))


def _corpus_path(path: Path | None) -> Path:
    if path is None:
        raise SmartsubError("No corpus was named. Pass --paths.train and --paths.dev.")
    return Path(path)
