"""Frames, tags and phrases for sentences that have no tree: all are the model's own."""

import math
from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ...annotation.frames import PHRASES_KEY, set_complete, write_frames
from ...runtime.batching import batch_by_length
from ...runtime.progress import Progress, silent
from ...srl.component import SemanticRoleLabeller
from ...srl.labelling import label_sentences
from ...srl.labels import PREDICATE_TAGS
from ...text.parts import Part
from ...text.sentences import Sentence, set_sentence_starts
from .event_labels import add_triggers, triggers

_IS_PHRASE = math.log(0.5)


def label_freely(
    srl: SemanticRoleLabeller, docs: Sequence[Doc], *, progress: Progress = silent
) -> None:
    """docs: each one sentence, with no invisible token. People's triggers are predicates too."""
    batches, reader = list(batch_by_length([len(doc) for doc in docs])), srl.reader()
    for batch in progress(batches, len(batches), "Batches"):
        members = [docs[i] for i in batch]
        sentences = [Sentence.from_range(doc, 0, len(doc)) for doc in members]
        reading, named = reader.read(sentences), []
        for doc, classes, (_, tags), scores in zip(
            members, reading.word_classes, reading.predicates(), reading.phrases, strict=True
        ):
            for token, (part_of_speech, tag) in zip(doc, classes, strict=True):
                token.pos_, token.tag_ = part_of_speech, tag
            pairs = np.argwhere(np.triu(scores[: len(doc), : len(doc)] > _IS_PHRASE, 1)).tolist()
            doc.spans[PHRASES_KEY] = [doc[first : last + 1] for first, last in pairs]
            places = [(start, end) for _, start, end in PREDICATE_TAGS.spans(tags)]
            places += add_triggers(places, triggers(doc), [tag for _, tag in classes])
            named.append([doc[start:end] for start, end in sorted(places)])
        parts = [Part(sentence, range(len(sentence))) for sentence in sentences]
        # The domain that users get by default, so that PASBio's rolesets learn from these too.
        frames = label_sentences(
            parts, named, reading, srl.schema, domain="biomedical", descriptions={}
        )
        for doc, own in zip(members, frames, strict=True):
            set_complete(set_sentence_starts(doc, []), True)
            write_frames(doc, [frame.with_status(None) for frame in own])
