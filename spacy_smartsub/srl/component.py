"""The `srl` pipe."""

import json
import warnings
from collections.abc import Callable, Iterable, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Adam, Model, Optimizer

from ..annotation.frames import STATED, Frame, read_frames, write_frames
from ..annotation.roles import normalise_role
from ..corpus.formats.frame_files import read_descriptions
from ..errors import SmartsubError, SmartsubWarning
from ..neural.encoding import find_listeners
from ..neural.turns import take_turn
from ..pretrained import DOMAINS, MODELS
from ..pretrained.packing import read_description
from ..storage.serialization import Parts, SavedAsParts
from ..text.inflection import dictionary_lemmas
from ..text.parts import Part, cut_sentence
from ..text.sentences import Sentence, fits, get_sentences, set_sentence_starts
from . import state
from .architecture import get_head
from .imitation import observe
from .inference import Reading
from .labelling import label_sentences, named_predicates
from .labels import Labels
from .network import Head
from .precision import PRECISIONS, Int8Copies
from .reader import Reader
from .targets import Targets, make_targets
from .training import finish_update, listen, update_model

if TYPE_CHECKING:
    from ..teaching.rehearsal import Rehearsal


@dataclass
class Labelled:
    """What `predict` found in one Doc."""

    sentences: list[Sentence]
    frames: list[Frame] = field(default_factory=list)
    word_classes: dict[int, tuple[str, str]] = field(default_factory=dict)


class SemanticRoleLabeller(SavedAsParts, TrainablePipe):
    """Finds predicates, their senses and their arguments. Writes `doc.spans["srl"]`."""

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        pretrained: str | None,
        domain: str | None,
        base_encoder: str | None,
        frame_files: str | None,
        precision: str,
        scorer: Callable | None,
        make_rehearsal: Callable[..., "Rehearsal"],
    ) -> None:
        self.vocab = nlp.vocab
        self.model = model
        self.name = name
        self.scorer = scorer
        self.cfg = {"pretrained": _choice("pretrained", pretrained, (*MODELS, None))}
        self.schema = Labels()
        self.domain = "general" if pretrained == "general" else "biomedical"
        self.precision = "float32"
        self.descriptions: dict[str, dict[str, str]] = {}
        self._nlp = nlp
        self._base_encoder: str | None = None
        self._frame_files: str | None = None
        self._int8 = Int8Copies()
        self._rehearsal: Rehearsal | None = None
        self._make_rehearsal = make_rehearsal
        self._own_optimizer = Adam(use_averages=False)
        # `nlp.resume_training` puts a copy of the model here.
        self._rehearsal_model: Model | None = None
        self._resumed: tuple[Model, Rehearsal] | None = None
        self.configure(
            domain=domain, precision=precision, base_encoder=base_encoder, frame_files=frame_files
        )

    def configure(
        self,
        *,
        domain: str | None = None,
        precision: str | None = None,
        base_encoder: str | None = None,
        frame_files: str | None = None,
    ) -> None:
        """Change the settings that need no training. None leaves one as it is."""
        self.domain = _choice("domain", domain or self.domain, DOMAINS)
        self.precision = _choice("precision", precision or self.precision, PRECISIONS)
        self._base_encoder = base_encoder or self._base_encoder
        # Read on use: a saved pipeline carries its descriptions, and the files may be gone.
        self._frame_files = frame_files or self._frame_files

    @property
    def tok2vec(self) -> Model:
        return self.model.get_ref("tok2vec")

    @property
    def head(self) -> Head:
        """The trained head. Pretrained weights load on first use."""
        self._load_pretrained()
        head = get_head(self.model)
        if head is None:
            raise SmartsubError(
                f"The component {self.name!r} has pretrained = null and was never trained. Train "
                "it (`spacy train`, or nlp.initialize() and nlp.update()), or use the default."
            )
        return head

    def load(self) -> Self:
        """Load the weights now and not on first use. Raises if there are none."""
        self.head.eval()
        return self

    def _load_pretrained(self) -> None:
        with take_turn(self.model):
            if self._frame_files:
                self.descriptions = read_descriptions(Path(self._frame_files))
                self._frame_files = None
            if self.cfg["pretrained"] and get_head(self.model) is None:
                self.load_packed(MODELS[self.cfg["pretrained"]])

    def load_packed(self, folder: Path, *, keep_adapters: bool = False) -> None:
        """Take on the weights that `smartsub pack` wrote."""
        self._set_schema(
            state.load_pretrained(
                self.model, folder, self._base_encoder, keep_adapters=keep_adapters
            )
        )

    def _set_schema(self, schema: Labels) -> None:
        self.schema = schema
        self._int8, self._rehearsal = Int8Copies(), None
        for label in ("V", *schema.roles):
            self.vocab.strings.add(label)

    @property
    def labels(self) -> tuple[str, ...]:
        # spaCy asks for these while it loads a saved pipeline, which must need no download.
        if self.cfg["pretrained"] and get_head(self.model) is None:
            return tuple(read_description(MODELS[self.cfg["pretrained"]])["labels"]["roles"])
        return tuple(self.schema.roles)

    @property
    def label_data(self) -> dict[str, Any]:
        self._load_pretrained()
        return self.schema.to_dict()

    def add_label(self, label: str) -> int:
        role, data = normalise_role(label), self.label_data
        if role == "V" or role in data["roles"]:
            return 0
        self._set_schema(Labels.from_dict({**data, "roles": [*data["roles"], role]}))
        if get_head(self.model) is not None:
            state.grow_head(self.model, self.schema)
        return 1

    def twin(self, roles: Iterable[str] = ()) -> Self:
        """A copy with more roles, which can be trained apart."""
        twin = self._with_model(deepcopy(self.load().model))
        for role in roles:
            twin.add_label(role)
        return twin

    def _with_model(self, model: Model) -> Self:
        other = copy(self)
        other.model, other._rehearsal_model, other._resumed = model, None, None
        other._set_schema(self.schema)
        return other

    def reader(self, docs: Sequence[Doc] = ()) -> Reader:
        """For the weights and the precision as they are now.

        docs: under a shared encoder, the Docs that it has run on, whose sentences are to be read.
        """
        head = self.head
        if not find_listeners(self.model):
            return self._int8.reader(self.precision, self.tok2vec, head, self.schema, self.vocab)
        vectors = dict(zip(docs, listen(self.model, list(docs), is_train=False)[0], strict=True))

        def look_up(sentences: Sequence[Any]) -> Any:
            rows = [vectors[sentence.doc][list(sentence.indices)] for sentence in sentences]
            return self.model.ops.xp.concatenate(rows)

        return Reader(head, self.schema, look_up)

    def parts(self, sentence: Sentence) -> list[Part]:
        """What is read at once. A shared encoder has read the whole sentence already."""
        is_whole = find_listeners(self.model)
        return [Part(sentence, range(len(sentence.doc)))] if is_whole else cut_sentence(sentence)

    def predict(self, docs: Iterable[Doc]) -> list[Labelled]:
        docs = list(docs)
        with take_turn(self.model):
            return self._predict(docs)

    def _predict(self, docs: list[Doc]) -> list[Labelled]:
        self.load()
        named = [named_predicates(doc) for doc in docs]
        predictions = [
            Labelled(get_sentences(doc, unbroken=[(s.start, s.end) for s in predicates]))
            for doc, predicates in zip(docs, (spans or () for spans in named), strict=True)
        ]
        kept = [(i, s) for i, p in enumerate(predictions) for s in p.sentences if fits(s)]
        for _, sentence in kept:
            _warn_of_glued_stop(sentence)
        work = [(i, part) for i, sentence in kept for part in self.parts(sentence)]
        if not work:
            return predictions

        def label(batch: list[int], reading: Reading) -> list[Any]:
            frames = label_sentences(
                [work[k][1] for k in batch],
                [named[work[k][0]] for k in batch],
                reading,
                self.schema,
                domain=self.domain,
                descriptions=self.descriptions,
            )
            return list(zip(frames, reading.word_classes, strict=True))

        results = self.reader(docs).read_each([part.sentence for _, part in work], label)
        for (i, part), (frames, classes) in zip(work, results, strict=True):
            predictions[i].frames += frames
            pairs = zip(part.sentence.indices, classes, strict=True)
            predictions[i].word_classes.update(p for p in pairs if p[0] in part.core)
        return predictions

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Labelled]) -> None:
        """Write the frames; also sentences and tags, if the pipeline has no other source."""
        others = {
            attribute
            for name, pipe in self._nlp.pipeline
            if pipe is not self
            for attribute in self._nlp.get_pipe_meta(name).assigns
        }
        for doc, prediction in zip(docs, predictions, strict=True):
            write_frames(doc, sorted(prediction.frames, key=lambda frame: frame.predicate.start))
            if doc.vocab is not self._nlp.vocab:
                continue  # Sourced into another pipeline, whose components we cannot see.
            if not doc.has_annotation("SENT_START") and "token.is_sent_start" not in others:
                set_sentence_starts(doc, [s.indices[0] for s in prediction.sentences[1:]])
            tagged = doc.has_annotation("POS") or doc.has_annotation("TAG")
            if not tagged and not others & {"token.pos", "token.tag"}:
                for i, (part_of_speech, tag) in prediction.word_classes.items():
                    token = doc[i]
                    token.pos_, token.tag_ = part_of_speech, tag

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
        aliases: str | None = None,
        rehearse: bool = False,
    ) -> None:
        """Prepare for training. With `pretrained` set, its weights stay and new labels are added.

        labels: `label_data`, instead of reading the labels from the examples.
        aliases: a JSON file that maps each PropBank sense to the words that may have it.
        rehearse: freeze the pretrained encoder, and keep the head as it was on other text.
        """
        examples = list(get_examples())
        if self.cfg["pretrained"]:
            self._load_pretrained()
            # Given no data, nlp.initialize() passes one example without annotation.
            if len(examples) <= 1 and not any(e.reference.spans for e in examples):
                return
        knew_status = self.schema.knows_status
        if labels is not None and not self.cfg["pretrained"]:
            self._set_schema(Labels.from_dict(labels))
        else:
            known: Any = srsly.read_json(aliases) if aliases else {}
            self._set_schema(self.schema.extend((e.reference for e in examples), known))
        if self.schema.knows_status and not (knew_status or rehearse or labels):
            _require_stated(example.reference for example in examples)
        if self.cfg["pretrained"]:
            state.grow_head(self.model, self.schema)
        else:
            sample = islice((e.predicted for e in examples if len(e.predicted)), 10)
            state.initialize_model(self.model, self.schema, list(sample))
        if rehearse:
            if not self.cfg["pretrained"]:
                raise SmartsubError("rehearse = true needs pretrained weights to keep.")
            self._rehearsal = self._make_rehearsal(self, knew_status=knew_status)
            self._rehearsal.memorise_own_texts(self._nlp)

    def learn_labels(self, docs: Iterable[Doc]) -> None:
        """Add the roles and senses of annotated Docs to a trained model."""
        self._load_pretrained()
        self._set_schema(self.schema.extend(docs, {}))
        state.grow_head(self.model, self.schema)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        head = self.head
        if self._rehearsal is None:
            loss = update_model(self.model, head, self.schema, list(examples), drop=drop)
        else:
            lessons = [t for example in examples for t in make_targets(example, self.schema)]
            loss = self._rehearsal.learn(self._rehearsal.surround(lessons)) if lessons else 0.0
        losses[self.name] = losses.get(self.name, 0.0) + loss
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def rehearse(
        self, examples: Iterable[Example], *, sgd: Any = None, losses: Any = None, **_: Any
    ) -> dict[str, float]:
        """Move towards what the model said of these texts when `nlp.resume_training` was called."""
        if self._rehearsal_model is None:
            raise SmartsubError("Call nlp.resume_training() before nlp.rehearse().")
        if self._resumed is None or self._resumed[0] is not self._rehearsal_model:
            before = self._with_model(self._rehearsal_model)
            self._resumed = self._rehearsal_model, self._make_rehearsal(self, before)
        losses = {} if losses is None else losses
        sentences = [s for example in examples for s in get_sentences(example.predicted) if fits(s)]
        if sentences:
            rehearsal = self._resumed[1]
            loss = rehearsal.learn(rehearsal.recall(sentences))
            losses[self.name] = losses.get(self.name, 0.0) + loss
        if sgd is not None and not isinstance(sgd, Optimizer):
            # nlp.rehearse passes a stand-in that applies gradients after torch has cleared them.
            self._own_optimizer.learn_rate, sgd = sgd.learn_rate, self._own_optimizer
        if sgd is not None:
            self.finish_update(sgd)
        return losses

    def observe(self, sentences: Sequence[Sentence]) -> list[Targets]:
        """This model's probabilities, for another to learn from."""

        def use(batch: list[int], reading: Reading) -> list[Targets]:
            return observe(reading, self.schema, [sentences[i] for i in batch], self.domain)

        return self.reader().read_each(sentences, use)

    def finish_update(self, sgd: Any) -> None:
        finish_update(self.model, sgd)

    def to_parts(self) -> dict[str, bytes]:
        self._load_pretrained()
        parts = state.save_parts(self.model, self.schema)
        return {**parts, "descriptions.json": json.dumps(self.descriptions).encode()}

    def from_parts(self, parts: Parts) -> Self:
        self._set_schema(state.load_parts(self.model, parts))
        with parts.open("descriptions.json") as data:
            if saved := json.loads(data):
                self.descriptions, self._frame_files = saved, None
        return self


def _require_stated(docs: Iterable[Doc]) -> None:
    given = (frame for doc in docs for frame in read_frames(doc) if not frame.status_is_inferred)
    if not any(frame.status == STATED for frame in given):
        raise SmartsubError(
            "Some training frames have a status, but none has 'stated', so the model would never "
            "say it. A frame without a status counts as unknown: mark the stated ones too."
        )


def _warn_of_glued_stop(sentence: Sentence) -> None:
    """Words split at spaces alone keep their stops, and are then found in no dictionary."""
    word = sentence.words[-1]
    is_glued = len(word) > 5 and word[-1] in ".!?" and word[:-1].isalpha() and word.islower()
    if is_glued and "VERB" in dictionary_lemmas(word[:-1]):
        warnings.warn(
            f"The token {word!r} ends in punctuation, so it may get no frame. Give "
            "punctuation as tokens of its own, or pass the text and let spaCy split it.",
            SmartsubWarning,
            stacklevel=2,
        )


def _choice(setting: str, value: Any, choices: tuple[str | None, ...]) -> Any:
    if value not in choices:
        raise SmartsubError(f"Unknown srl setting {setting}={value!r}. Choose from {choices}.")
    return value
