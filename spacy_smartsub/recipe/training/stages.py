"""One stage of training: a mix of corpora, read once, with checkpoints that resume."""

import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.data import DataLoader

from ...errors import SmartsubError
from ...neural.adapters import attached_factors
from ...neural.encoding import find_transformer
from ...neural.modes import cpu_bfloat16, fast_training, using_threads
from ...runtime.progress import Progress, silent
from ...srl.component import SemanticRoleLabeller
from ...srl.loss import compute_loss
from ...srl.targets import Targets
from ...storage.outputs import atomic
from .int8_training import frozen_in_int8
from .lessons import Lesson, Lessons, Stage

_CHECKPOINT_SECONDS = 120
_WARM_UP = 0.04
# The teacher's domain, step by step. Only "biomedical" shows PASBio's rolesets.
_DOMAINS = ("general", "general", "biomedical")
_MOST_WORKERS = 5
# Threads do more on a share of a step each than together on all of it, down to this size.
_LEAST_SHARE_WORDS = 300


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
    transformer = find_transformer(srl.model)
    encoder, head = transformer.transformer.train(), srl.head.train()
    encoder.get_input_embeddings().requires_grad_(False)
    on_cpu, threads = encoder.device.type == "cpu", torch.get_num_threads()
    shares = max(1, min(threads, stage.batch_words // _LEAST_SHARE_WORDS)) if on_cpu else 1
    lessons = Lessons(stage, corpus, nlp, srl.schema, transformer.tokenizer, shares)
    srl.schema.knows_status |= lessons.teaches_status
    for layer in encoder.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.p = (
                0.0  # Drawing it is slow on a CPU, and a stage sees its data too seldom to overfit.
            )
    groups = [[p for p in module.parameters() if p.requires_grad] for module in (encoder, head)]
    parameters, rates = [*groups[0], *groups[1]], (stage.encoder_rate, stage.head_rate)
    optimizer = torch.optim.AdamW([{"params": g} for g in groups], betas=(0.9, 0.98), fused=True)
    numbers = range(_resume(checkpoint, stage, parameters, optimizer), len(lessons))
    # A GPU would spend most of its time waiting for one process to prepare the lessons.
    workers = 0 if on_cpu or os.name != "posix" else min(_MOST_WORKERS, os.cpu_count() or 0)
    loader = DataLoader(
        lessons,
        batch_size=None,
        sampler=numbers,
        num_workers=workers,
        multiprocessing_context="fork" if workers else None,
    )

    in_int8 = on_cpu and _gains_from_int8(encoder)

    def learn(lesson: Lesson, step_words: int) -> None:
        assert lesson.targets is not None
        with nullcontext() if in_int8 else _halved(on_cpu):
            vectors = lesson.pieces.run(encoder)
        with cpu_bfloat16():
            loss = compute_loss(head, srl.schema, vectors, lesson.targets)
        (loss * len(vectors) / step_words).backward()

    saved = time.monotonic()
    with (
        fast_training(encoder, bfloat16=False),
        frozen_in_int8(encoder) if in_int8 else nullcontext(),
        ThreadPoolExecutor(shares) as pool,
    ):
        for number, step in zip(progress(numbers, len(numbers), "Steps"), loader, strict=True):
            torch.manual_seed(number)
            np.random.seed(number)
            factor = min((number + 1) / (_WARM_UP * len(lessons)), 1 - number / len(lessons))
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * factor
            for lesson in step:
                domain = _DOMAINS[number % len(_DOMAINS)]
                lesson.targets = lesson.targets or _ask(teacher, lesson, domain)
            job = partial(learn, step_words=sum(lesson.pieces.n_words for lesson in step))
            with using_threads(threads // shares):
                list((pool.map if shares > 1 else map)(job, step))
                torch.nn.utils.clip_grad_norm_(parameters, 1.0)
                optimizer.step()
                optimizer.zero_grad()
            if time.monotonic() - saved > _CHECKPOINT_SECONDS:
                state = {"stage": asdict(stage), "done": number + 1, "adam": optimizer.state_dict()}
                with atomic(checkpoint) as file:
                    torch.save({**state, "parameters": [p.detach() for p in parameters]}, file)
                saved = time.monotonic()


def _gains_from_int8(encoder: torch.nn.Module) -> bool:
    """Adapters, on a CPU with instructions for int8."""
    return torch.cpu._is_vnni_supported() and bool(attached_factors(encoder))


@contextmanager
def _halved(on_cpu: bool) -> Iterator[None]:
    """The encoder's pass in bfloat16, where the device has it."""
    if on_cpu:
        with cpu_bfloat16():
            yield
        return
    # cuDNN's attention plans anew for each shape, and the batches keep changing shape.
    kernels = [SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
    with (
        torch.autocast("cuda", torch.bfloat16, torch.cuda.is_bf16_supported()),
        sdpa_kernel(kernels),
    ):
        yield


def _ask(teacher: SemanticRoleLabeller | None, lesson: Lesson, domain: str) -> list[Targets]:
    assert teacher is not None
    teacher.configure(domain=domain)
    return teacher.observe(lesson.sentences)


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
