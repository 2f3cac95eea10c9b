"""The `srl` pipe."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model, Optimizer

from ..annotation.frames import Frame, write_frames
from ..annotation.roles import normalise_role
from ..corpus.formats.frame_files import read_descriptions
from ..errors import SmartsubError
from ..neural.encoding import Words, encode, find_listeners
from ..pretrained import DOMAINS, MODELS
from ..pretrained.packing import read_description
from ..runtime.batching import batch_by_length
from ..runtime.extras import require
from ..storage.serialization import Parts, SavedAsParts
from ..text.sentences import Sentence, fits, get_sentences, set_sentence_starts
from ..text.splitting_rules import split_by_rules
from . import weights
from .architecture import get_head
from .imitation import observe
from .inference import Reading
from .int8 import Int8Encoder
from .labelling import label_sentences, named_predicates
from .labels import Labels
from .network import Head
from .targets import Targets
from .training import finish_update, listen, update_model


@dataclass
class Prediction:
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
        self._fast_encoder: Int8Encoder | None = None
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
        self.precision = _choice("precision", precision or self.precision, ("float32", "int8"))
        if self.precision == "int8":
            for module in ("onnx", "onnxruntime"):
                require(module, extra="onnx", purpose="precision='int8'")
        self._base_encoder = base_encoder or self._base_encoder
        # Read on use: a saved pipeline carries its descriptions, and the files may be gone.
        self._frame_files = frame_files or self._frame_files

    @property
    def tok2vec(self) -> Model:
        return self.model.get_ref("tok2vec")

    @property
    def head(self) -> Head:
        """The trained head. Pretrained weights load here, on first use."""
        self._load_pretrained()
        head = get_head(self.model)
        if head is None:
            raise SmartsubError(
                f"The component {self.name!r} has pretrained = null and was never trained. Train "
                "it (`spacy train`, or nlp.initialize() and nlp.update()), or use the default."
            )
        return head

    def _load_pretrained(self) -> None:
        if self._frame_files:
            self.descriptions, self._frame_files = read_descriptions(Path(self._frame_files)), None
        if self.cfg["pretrained"] and get_head(self.model) is None:
            self.load_packed(MODELS[self.cfg["pretrained"]])

    def load_packed(self, folder: Path, *, keep_adapters: bool = False) -> None:
        """Take on the weights that `smartsub pack` wrote."""
        self._set_schema(
            weights.load_pretrained(
                self.model, folder, self._base_encoder, keep_adapters=keep_adapters
            )
        )

    def _set_schema(self, schema: Labels) -> None:
        self.schema = schema
        self._fast_encoder = None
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
            weights.grow_head(self.model, self.schema)
        return 1

    def read(self, sentences: Sequence[Words], docs: list[Doc] | None = None) -> Reading:
        """Encode sentences, each alone. A listener needs them as `docs` that its encoder ran on."""
        head = self.head
        if docs is not None:
            vectors = self.model.ops.xp.concatenate(listen(self.model, docs, is_train=False)[0])
        else:
            with self._precision():
                vectors = encode(self.tok2vec, self.vocab, sentences)[0]
        return Reading(head, self.schema, vectors, sentences)

    def _precision(self) -> AbstractContextManager[None]:
        if self.precision == "float32":
            return nullcontext()
        if self._fast_encoder is None:
            self._fast_encoder = Int8Encoder(self.tok2vec)
        return self._fast_encoder.installed()

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        docs, head = list(docs), self.head
        named = [named_predicates(doc) for doc in docs]
        # Only a head from format 1 has no word on phrases.
        split = None if "phrase_width" in self.model.attrs["head_sizes"] else split_by_rules
        predictions = [
            Prediction(get_sentences(doc, unbroken=[(s.start, s.end) for s in own], split=split))
            for doc, own in zip(docs, (spans or () for spans in named), strict=True)
        ]
        work = [(i, s) for i, p in enumerate(predictions) for s in p.sentences if fits(s)]
        shared = None
        if work and find_listeners(self.model):
            shared = listen(self.model, docs, is_train=False)[0]
        for batch in batch_by_length([len(sentence) for _, sentence in work]):
            owners, sentences = [work[i][0] for i in batch], [work[i][1] for i in batch]
            if shared is None:
                reading = self.read(sentences)
            else:
                rows = [shared[work[i][0]][list(work[i][1].indices)] for i in batch]
                vectors = self.model.ops.xp.concatenate(rows)
                reading = Reading(head, self.schema, vectors, sentences)
            frames = label_sentences(
                sentences,
                [named[i] for i in owners],
                reading,
                self.schema,
                domain=self.domain,
                descriptions=self.descriptions,
            )
            for i, sentence, found, classes in zip(
                owners, sentences, frames, reading.word_classes(), strict=True
            ):
                predictions[i].frames += found
                predictions[i].word_classes.update(zip(sentence.indices, classes, strict=True))
        return predictions

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Prediction]) -> None:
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
                    doc[i].pos_, doc[i].tag_ = part_of_speech, tag

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: dict[str, Any] | None = None,
        aliases: str | None = None,
    ) -> None:
        """Prepare for training. With `pretrained` set, its weights stay and new labels are added.

        labels: `label_data`, instead of reading the labels from the examples.
        aliases: a JSON file that maps each PropBank sense to the words that may have it.
        """
        examples = list(get_examples())
        if self.cfg["pretrained"]:
            self._load_pretrained()
            if [token.text for e in examples[:2] for token in e.reference] == ["x", "y", "z"]:
                return  # spaCy's stand-in, when nlp.initialize() is given no examples.
        if labels is not None and not self.cfg["pretrained"]:
            self._set_schema(Labels.from_dict(labels))
        else:
            known: Any = srsly.read_json(aliases) if aliases else {}
            self._set_schema(self.schema.extend((e.reference for e in examples), known))
        if self.cfg["pretrained"]:
            weights.grow_head(self.model, self.schema)
        else:
            sample = islice((e.predicted for e in examples if len(e.predicted)), 10)
            weights.initialize_model(self.model, self.schema, list(sample))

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
        loss = update_model(self.model, head, self.schema, list(examples), drop=drop)
        losses[self.name] = losses.get(self.name, 0.0) + loss
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    def observe(self, sentences: Sequence[Sentence]) -> list[Targets]:
        """This model's probabilities, for another to learn from."""
        results: dict[int, Targets] = {}
        for batch in batch_by_length([len(sentence) for sentence in sentences]):
            members = [sentences[i] for i in batch]
            found = observe(self.read(members), self.schema, members, self.domain)
            results.update(zip(batch, found, strict=True))
        return [results[i] for i in range(len(sentences))]

    def finish_update(self, sgd: Any) -> None:
        finish_update(self.model, sgd)
        self._fast_encoder = None

    def to_parts(self) -> dict[str, bytes]:
        self._load_pretrained()
        parts = weights.save_parts(self.model, self.schema)
        return {**parts, "descriptions.json": json.dumps(self.descriptions).encode()}

    def from_parts(self, parts: Parts) -> Self:
        self._set_schema(weights.load_parts(self.model, parts))
        with parts.open("descriptions.json") as data:
            if saved := json.loads(data):
                self.descriptions, self._frame_files = saved, None
        return self


def _choice(setting: str, value: Any, choices: tuple[str | None, ...]) -> Any:
    if value not in choices:
        raise SmartsubError(f"Unknown srl setting {setting}={value!r}. Choose from {choices}.")
    return value
