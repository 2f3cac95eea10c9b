"""Does TaSc make an attention classifier's explanations more faithful?"""

import hashlib
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import fix_random_seed, minibatch
from thinc.api import Adam

from ...corpus.examples import copy_tokens
from ...evaluation.cache import Cache
from ...evaluation.controls import control_scores
from ...evaluation.removal_tests import Remover, rank
from ...explainer.predictors.kinds import make_predictor
from ...explainer.scoring.engine import score_tasks
from ...explainer.scoring.runner import Runner
from ...explainer.scoring.task import Task
from ...explainer.settings import Settings
from ...explainer.substitution.choosing import Chooser
from ...explainer.substitution.source import Source
from ...runtime.progress import Progress, silent
from ...tasc.classifier import ATTENTIONS, SCALINGS
from ...tasc.wrapper import get_network

RANKINGS = ("alpha", "grad", "alpha_grad")
ALL_RANKINGS = (*RANKINGS, "smart", "random ranking")


@dataclass(frozen=True)
class Run:
    encoder: str
    attention: str
    scaling: str
    seed: int
    epochs: int
    initial_score: float


def plan_runs(
    encoders: Sequence[str],
    *,
    epochs: int,
    transformer_epochs: int,
    lstm_seeds: int,
    initial_score: float = 1.0,
) -> Iterator[Run]:
    for encoder in encoders:
        large = encoder == "transformer"
        seeds = range(lstm_seeds if encoder == "lstm" else 1)
        for seed, attention, scaling in product(
            seeds, ATTENTIONS[: 1 if large else None], SCALINGS
        ):
            own_epochs = transformer_epochs if large else epochs
            yield Run(encoder, attention, scaling, seed, own_epochs, initial_score)


def run_study(
    runs: Sequence[Run],
    data: Mapping[str, Sequence[Doc]],
    *,
    sentences: int,
    cache: Cache,
    progress: Progress = silent,
) -> list[dict[str, Any]]:
    """data: train, dev and test. Flips are measured on `sentences` of test, drawn at random."""
    chooser = Source().chooser()
    content = repr([[(doc.text, doc.cats) for doc in docs] for docs in data.values()])
    digest = hashlib.sha256(content.encode()).hexdigest()
    shown = random.Random(0).sample(list(data["test"]), min(sentences, len(data["test"])))

    def measure(run: Run) -> dict[str, Any]:
        nlp = _train(run, data["train"], data["dev"])
        return {
            **asdict(run),
            "accuracy": _accuracy(nlp, data["test"]),
            "rankings": _flips(nlp, shown, chooser),
        }

    return [
        cache.get(["tasc", digest, asdict(run), sentences], lambda run=run: measure(run))  # type: ignore[misc]
        for run in progress(runs, len(runs), "Training and explaining")
    ]


def _train(run: Run, train: Sequence[Doc], dev: Sequence[Doc]) -> Language:
    """Adam at 1e-3 in batches of 32, keeping the best epoch on dev."""
    fix_random_seed(run.seed)
    nlp = spacy.blank("en", vocab=train[0].vocab)
    model = {"@architectures": "spacy-smartsub.TaSc.v1", **asdict(run)}
    del model["seed"], model["epochs"]
    pipe: Any = nlp.add_pipe("textcat", config={"model": model})
    examples = [Example(doc, doc) for doc in train]
    pipe.initialize(lambda: examples, nlp=nlp)
    network, optimizer = get_network(pipe.model), Adam(1e-3, use_averages=False, L2=0.0)
    best, weights = -1.0, {}
    for _ in range(run.epochs):
        random.shuffle(examples)
        # Like lengths go together, which halves the padding.
        batches = [
            b for part in minibatch(examples, 640) for b in minibatch(sorted(part, key=len), 32)
        ]
        for batch in random.sample(batches, len(batches)):
            pipe.update(batch, sgd=optimizer)
        if (accuracy := _accuracy(nlp, dev)) > best:
            best, weights = accuracy, {k: v.clone() for k, v in network.state_dict().items()}
    network.load_state_dict(weights)
    return nlp


def _accuracy(nlp: Language, docs: Sequence[Doc]) -> float:
    pipe: Any = nlp.get_pipe("textcat")
    right = [
        doc.cats[pipe.labels[int(row.argmax())]]
        for batch in minibatch(sorted(docs, key=len), 128)
        for doc, row in zip(batch, pipe.predict(batch), strict=True)
    ]
    return float(np.mean(right))


def _flips(nlp: Language, docs: Sequence[Doc], chooser: Chooser) -> dict[str, Any]:
    """For each ranking: the share that the top word flips, and each text's fraction to a flip."""
    runner = Runner(make_predictor(nlp, "textcat"), chooser, Settings(scope="all"))
    tasks = [
        Task(case)
        for doc in nlp.pipe(map(copy_tokens, docs))
        for case in runner.predictor.cases(doc)
    ]
    removers = [Remover(task, runner, "mask") for task in tasks]  # TaSc's mask pads a word out.
    result = {}
    for name in ALL_RANKINGS:
        if name == "random ranking":
            scores = [control_scores(name, task)[0] for task in tasks]
        else:
            ranker = replace(runner, settings=Settings(name, scope="all", max_changes=0))
            scores = [scored.impact[0] for scored in score_tasks(tasks, ranker)]
        rows = [r.flips([rank(s, range(len(s)))])[0] for r, s in zip(removers, scores, strict=True)]
        result[name] = {
            "flip": float(np.mean([row["flip"] for row in rows])),
            "fractions": [row["fraction"] for row in rows],
        }
    return result
