"""One stage of training: a mix of corpora, read once, with checkpoints that resume."""

import random
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import fix_random_seed

from ..corpus.formats.docbin import read_docbin
from ..corpus.training import make_example
from ..errors import SmartsubError
from ..neural.encoding import find_transformer
from ..runtime.batching import batch_by_length
from ..runtime.progress import Progress, silent
from ..srl.component import SemanticRoleLabeller
from ..srl.training import learn_targets, update_model
from ..storage.files import atomic
from ..text.sentences import Sentence

_CHECKPOINT_SECONDS = 120
_WARM_UP = 0.04
_LONGEST_SENTENCE = 90

# A corpus's name, and sentences of it that are about equally long.
Step = list[tuple[str, Doc]]


@dataclass(frozen=True)
class Stage:
    """words: how many to read from each corpus; one that has fewer is read again.
    imitate: the corpora whose labels are a teacher's probabilities, and not their own.
    """

    words: Mapping[str, int]
    batch_words: int
    encoder_rate: float
    head_rate: float
    dropout: float = 0.0
    word_dropout: float = 0.0
    imitate: Sequence[str] = field(default_factory=list)


def plan_steps(stage: Stage, corpus: Path, nlp: Language) -> list[Step]:
    generator = random.Random(repr(stage))
    chosen: dict[bool, Step] = {False: [], True: []}
    for name, wanted in stage.words.items():
        docs = read_docbin(corpus / f"{name}.spacy", nlp.vocab)
        pool = [doc for doc in docs if 0 < len(doc) <= _LONGEST_SENTENCE]
        if not pool:
            raise SmartsubError(f"{corpus / name}.spacy: holds no sentence to train on.")
        queue: list[Doc] = []
        while wanted > 0:
            queue = queue or generator.sample(pool, len(pool))
            chosen[name in stage.imitate].append((name, queue[-1]))
            wanted -= len(queue.pop())
    steps = []
    for items in chosen.values():
        generator.shuffle(items)
        for start in range(0, len(items), 2000):
            chunk = items[start : start + 2000]
            batches = batch_by_length([len(doc) for _, doc in chunk], size=stage.batch_words)
            steps += [[chunk[i] for i in batch] for batch in batches]
    generator.shuffle(steps)
    return steps


def train_stage(
    nlp: Language,
    srl: SemanticRoleLabeller,
    stage: Stage,
    corpus: Path,
    checkpoint: Path,
    *,
    teacher: SemanticRoleLabeller | None = None,
    progress: Progress = silent,
) -> None:
    """teacher: labels the corpora in `stage.imitate`."""
    steps, encoder = plan_steps(stage, corpus, nlp), find_transformer(srl.model).transformer
    encoder.get_input_embeddings().requires_grad_(False)
    srl.model.attrs["word_dropout"] = stage.word_dropout
    for name, layer in encoder.named_modules():
        if isinstance(layer, torch.nn.Dropout):
            # Drawing dropout for every attention weight is slow on a CPU.
            layer.p = 0.0 if name.endswith("self.dropout") else stage.dropout
    groups = [[p for p in module.parameters() if p.requires_grad] for module in (encoder, srl.head)]
    parameters, rates = [*groups[0], *groups[1]], (stage.encoder_rate, stage.head_rate)
    optimizer = torch.optim.AdamW([{"params": g} for g in groups], betas=(0.9, 0.98), fused=True)
    done = _resume(checkpoint, stage, parameters, optimizer)
    saved = time.monotonic()
    for number in progress(range(done, len(steps)), len(steps) - done, "Steps"):
        fix_random_seed(number)
        share = min((number + 1) / (_WARM_UP * len(steps)), 1 - number / len(steps))
        for group, rate in zip(optimizer.param_groups, rates, strict=True):
            group["lr"] = rate * share
        docs = [doc for _, doc in steps[number]]
        if steps[number][0][0] in stage.imitate:
            assert teacher is not None
            targets = teacher.observe([Sentence.from_range(doc, 0, len(doc)) for doc in docs])
            learn_targets(srl.model, srl.head, srl.schema, targets)
        else:
            generator = random.Random(number)
            examples = [make_example(nlp, doc, generator) for doc in docs]
            update_model(srl.model, srl.head, srl.schema, examples, drop=0.0)
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if time.monotonic() - saved > _CHECKPOINT_SECONDS:
            state = {"stage": asdict(stage), "done": number + 1, "adam": optimizer.state_dict()}
            with atomic(checkpoint) as partial:
                torch.save({**state, "parameters": [p.detach() for p in parameters]}, partial)
            saved = time.monotonic()


@torch.no_grad()
def _resume(checkpoint: Path, stage: Stage, parameters: list[Any], optimizer: Any) -> int:
    """RETURNS: how many steps are done."""
    if not checkpoint.exists():
        return 0
    state = torch.load(checkpoint, weights_only=True)
    if state["stage"] != asdict(stage):
        raise SmartsubError(f"{checkpoint}: was made with other settings. Delete it to start anew.")
    for parameter, value in zip(parameters, state["parameters"], strict=True):
        parameter.copy_(value)
    optimizer.load_state_dict(state["adam"])
    return state["done"]
