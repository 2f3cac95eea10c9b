"""Training a pipeline's srl on a few corrections, and no further than they need."""

import random
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import fix_random_seed

from ..annotation.frames import read_frames
from ..corpus.examples import copy_tokens
from ..errors import SmartsubError, SmartsubWarning
from ..runtime.progress import Progress, silent
from ..srl.component import SemanticRoleLabeller
from ..srl.targets import UNKNOWN, Targets, make_targets
from ..text.sentences import get_sentences
from .comparing import Changes
from .corrections import Correction, refuse_clashes
from .rehearsal import Encoded, Rehearsal, own_texts

# Past this share of other frames changed or lost, the user is warned.
MUCH = 0.05
_RATE, _LESSONS_A_STEP = 4e-4, 5
# The steps of each round. Another round follows only while some correction is not learned.
_ROUNDS = (70, 40, 40, 40, 40)
# A correction's weight against the rehearsal, and its factor after a round that did not learn it.
# A missed predicate or a status is one number in the loss where a span is many, and needs more.
_FIRST_WEIGHT, _GROWTH = 0.5, 4.0
_HELD_OUT_EVERY, _MOST_WORDS = 4, 60_000
_BLENDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0)


@dataclass
class Outcome:
    """corrections: where each stood, its word, and whether it was learned.
    changes: on text that was neither taught nor rehearsed.
    """

    corrections: list[tuple[str, Span, bool]]
    changes: Changes


def teach(
    nlp: Language,
    srl: SemanticRoleLabeller,
    corrections: Sequence[Correction],
    *,
    others: Sequence[Doc] = (),
    progress: Progress = silent,
) -> Outcome:
    """others: unlabelled text to rehearse on."""
    corrections = [c for c in corrections if read_frames(c.doc) or c.not_predicates]
    if not corrections:
        raise SmartsubError("There is nothing to learn: the model already gives these frames.")
    refuse_clashes(corrections)
    frames = (frame for c in corrections for frame in read_frames(c.doc))
    if new_roles := sorted({a.role for f in frames for a in f.arguments} - set(srl.labels)):
        message = f"Teaching roles that the model does not have: {', '.join(new_roles)}."
        warnings.warn(f"{message} Stop now if one is misspelt.", SmartsubWarning, stacklevel=2)
    fix_random_seed(0)
    rehearsed, held_out = _other_sentences(nlp, others, corrections)
    before = list(nlp.pipe(map(copy_tokens, held_out)))
    old_labels = srl.schema
    if any(read_frames(c.doc) for c in corrections):
        srl.learn_labels(c.doc for c in corrections)
    rehearsal = Rehearsal(srl, knew_status=old_labels.knows_status)
    rehearsal.memorise([sentence for doc in rehearsed for sentence in get_sentences(doc)])
    nested = [rehearsal.surround(list(_targets(c, srl))) for c in corrections]
    lessons = [lesson for own in nested for lesson in own]
    for lesson in lessons:
        lesson.targets.weight = _FIRST_WEIGHT

    def check() -> list[tuple[str, Span, bool]]:
        docs = nlp.pipe(copy_tokens(c.doc) for c in corrections)
        pairs = zip(corrections, docs, strict=True)
        return [(c.where, *result) for c, doc in pairs for result in c.check(read_frames(doc))]

    for steps in _ROUNDS:
        _train(rehearsal, lessons, steps, progress)
        results = check()
        if not (lacking := {where for where, _, ok in results if not ok}):
            break
        for correction, own in zip(corrections, nested, strict=True):
            for lesson in own if correction.where in lacking else ():
                lesson.targets.weight *= _GROWTH
    learned = sum(ok for *_, ok in results)
    old, new = (
        {name: value.clone() for name, value in head.state_dict().items()}
        for head in (rehearsal.old, rehearsal.head)
    )
    # Go back towards the old weights as far as the corrections allow, and a step less.
    enough = False
    for share in _BLENDS:
        rehearsal.head.load_state_dict({k: old[k].lerp(new[k], share) for k in old})
        if enough:
            break
        enough = sum(ok for *_, ok in check()) >= learned
    if sum(ok for *_, ok in check()) < learned:
        rehearsal.head.load_state_dict(new)
    changes = Changes()
    for first, second in zip(before, nlp.pipe(map(copy_tokens, held_out)), strict=True):
        changes.add(first, second)
    return Outcome(check(), changes)


def _other_sentences(
    nlp: Language, others: Sequence[Doc], corrections: Sequence[Correction]
) -> tuple[list[Doc], list[Doc]]:
    """To rehearse on, and to check on. A corrected sentence must not be rehearsed as it was."""
    taught = {s.words for c in corrections for s in get_sentences(c.doc)}
    sentences = [s for doc in others for s in get_sentences(doc) if s.words not in taught]
    random.Random(0).shuffle(sentences)
    docs, room = [], _MOST_WORDS
    for sentence in sentences:
        if (room := room - len(sentence)) > 0:
            docs.append(Doc(nlp.vocab, list(sentence.words), list(sentence.spaces)))
    docs += map(nlp.make_doc, own_texts())
    return [d for i, d in enumerate(docs) if i % _HELD_OUT_EVERY], docs[::_HELD_OUT_EVERY]


def _targets(correction: Correction, srl: SemanticRoleLabeller) -> Iterator[Targets]:
    """Only what was corrected is a target; the rest of its sentence is rehearsed."""
    doc = correction.doc
    words = [*(frame.predicate for frame in read_frames(doc)), *correction.not_predicates]
    corrected = {token.i for span in words for token in span}
    for targets in make_targets(Example(copy_tokens(doc), doc), srl.schema):
        untouched = [i not in corrected for i in targets.sentence.indices]
        if not all(untouched):
            targets.predicate_tags[untouched] = UNKNOWN
            yield targets


def _train(rehearsal: Rehearsal, lessons: list[Encoded], least: int, progress: Progress) -> None:
    generator = random.Random(0)
    optimizer = torch.optim.Adam(rehearsal.parameters, fused=True)
    steps = least * max(1, round(len(lessons) / _LESSONS_A_STEP / 2))
    for step in progress(range(steps), steps, "Teaching"):
        optimizer.param_groups[0]["lr"] = _RATE * min((step + 1) / 10, 1 - step / steps)
        rehearsal.learn(generator.sample(lessons, min(len(lessons), _LESSONS_A_STEP)))
        optimizer.step()
        optimizer.zero_grad()
