"""The recipe: named stages, each of which starts from packed weights and leaves packed weights."""

import math
import shutil
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import fix_random_seed, load_config
from spacy.vocab import Vocab

from .. import pretrained
from ..annotation import roles
from ..annotation.frames import ASKED, HEDGED, STATUSES
from ..corpus.formats.docbin import read_docbin, write_docbin
from ..corpus.formats.frame_files import read_rolesets
from ..corpus.formats.marked_events import read_bionlp
from ..corpus.formats.trials import read_trials
from ..errors import SmartsubError, SmartsubWarning
from ..extraction import effect_model
from ..pretrained.packing import is_packed
from ..runtime.progress import Progress, silent
from ..srl.component import SemanticRoleLabeller
from ..srl.state import pack_pretrained
from ..storage.outputs import write_bytes
from ..text import splitting
from .data.told_effects import told_effects
from .data.tree_sentences import TREEBANKS, Parsed, take_trees, treebank_sentences
from .data.unlabelled import scored_prose
from .labels.event_corpora import event_corpora
from .labels.judged_rows import read_judged
from .labels.lexicon import Lexicon
from .labels.tree_labels import label_trees
from .role_functions import write_functions
from .shipped_table import build_shipped_table
from .training.effects import train_effects
from .training.lessons import Stage
from .training.splitter import train_splitter
from .training.stages import train_stage
from .training.starts import load_packed, start_teacher

FIRST, THIRD = "first", "third"
# The package's own weights, for a rebuild that skips the steps which make these models.
_STAND_INS = {
    **dict.fromkeys((FIRST, THIRD, "distilled"), pretrained.FOLDER),
    "accurate": pretrained.ACCURATE,
}


def _lean(srl: SemanticRoleLabeller, *, predicates: float, doubt: float) -> None:
    """Add these to the logits of a predicate, and of "hedged" and "asked"."""
    srl.head.predicate_tags[-1].bias.data[0] -= predicates
    srl.head.status[-1].bias.data[[STATUSES.index(HEDGED), STATUSES.index(ASKED)]] += doubt


@dataclass(frozen=True)
class Recipe:
    """work: holds `data/`, `corpus/`, and in `models/` a folder of packed weights for each stage.
    scale: multiplies every number of words.
    """

    config: dict[str, Any]
    work: Path
    scale: float = 1.0
    progress: Progress = silent

    @classmethod
    def read(cls, path: Path, work: Path, scale: float, progress: Progress) -> "Recipe":
        return cls(load_config(path), work, scale, progress)

    def run(self, step: str) -> Path:
        """RETURNS: where its result lies."""
        steps: dict[str, Callable[[], Path]] = {
            FIRST: self.pack_first,
            "roles": self.describe_roles,
            "splitter": self.split,
            **{name: partial(self.label, name) for name in self.config["labels"]},
            "label-events": self.label_events,
            **{name: partial(self.train, name) for name in self.config["stages"]},
            "ship": self.ship,
            "effects": self.learn_effects,
        }
        if step not in steps:
            raise SmartsubError(f"Unknown step {step!r}. Choose from {', '.join(steps)}.")
        return steps[step]()

    @property
    def data(self) -> Path:
        return self.work / "data"

    @property
    def corpus(self) -> Path:
        return self.work / "corpus"

    def weights(self, name: str) -> Path:
        folder = self.work / "models" / name
        if not is_packed(folder) and name in _STAND_INS:
            message = f"{folder}: holds no weights, so the package's own stand in."
            warnings.warn(message, SmartsubWarning, stacklevel=2)
            return _STAND_INS[name]
        if not is_packed(folder):
            raise SmartsubError(f"{folder}: holds no weights yet. Run the step {name!r} first.")
        return folder

    def pack_first(self) -> Path:
        """Pack what `spacy train configs/srl.cfg` left."""
        srl: Any = spacy.load(self.work / "training" / "model-last").get_pipe("srl")
        pack_pretrained(srl.model, srl.schema, output := self.work / "models" / FIRST, bits=4)
        return output

    def label(self, step: str) -> Path:
        """Write CRAFT's training articles and GENIA with model-labelled frames."""
        settings = self.config["labels"][step]
        nlp, srl = load_packed(self.weights(settings["model"]))
        held_out = self._held_out(nlp)
        for name, words in settings["words"].items():
            if not (output := self.corpus / step / f"{name}.spacy").exists():
                trees = TREEBANKS[name](self.data / name, nlp.vocab)
                self._label_trees(srl, items := take_trees(trees, words * self.scale, held_out))
                write_docbin(output, (doc for _, doc in items))
        return self.corpus / step

    def label_events(self) -> Path:
        """Write the corpora of people's events as frames, and the others with statuses."""
        settings, output = self.config["label-events"], self.corpus / "label-events"
        nlp, srl = load_packed(self.weights(settings["model"]))
        for name, docs in event_corpora(
            nlp,
            srl,
            self.data,
            self.corpus,
            words=settings["words"],
            scale=self.scale,
            held_out=self._held_out(nlp),
            label_trees=partial(self._label_trees, srl),
            progress=self.progress,
        ):
            write_docbin(output / f"{name}.spacy", docs)
        return output

    def _held_out(self, nlp: Language) -> list[str]:
        """The text of every dev and test sentence."""
        files = [path for split in ("dev", "test") for path in (self.corpus / split).iterdir()]
        texts = [doc.text for path in files for doc in read_docbin(path, nlp.vocab)]
        return [*texts, *scored_prose(self.data)]

    def _label_trees(self, srl: SemanticRoleLabeller, items: Sequence[Parsed]) -> None:
        rolesets = {
            roleset.sense: roleset.descriptions
            for roleset in read_rolesets(self.data / "propbank-frames", on_drop=lambda _: None)
        }
        complete = read_docbin(self.corpus / "train" / "ewt.spacy", srl.vocab)
        lexicon = Lexicon(srl.schema, complete, (tree for tree, _ in items))
        label_trees(srl, items, lexicon, rolesets, progress=self.progress)

    def split(self) -> Path:
        """Train the sentence splitter."""
        corpora = list(treebank_sentences(self.data))
        for name in ("ewt", "masc"):
            docs = read_docbin(self.corpus / "train" / f"{name}.spacy", Vocab())
            corpora.append([doc.text for doc in docs])
        output = self.work / "models" / splitting.WEIGHTS.name
        train_splitter((texts[: math.ceil(self.scale * len(texts))] for texts in corpora), output)
        return output

    def describe_roles(self) -> Path:
        output = self.work / "models" / roles.FUNCTIONS.name
        write_functions(self.data / "propbank-frames", output)
        return output

    def _start(self, name: str) -> tuple[Language, SemanticRoleLabeller]:
        if name == "large":
            return start_teacher(self.weights(THIRD), self.corpus, **self.config[name])
        return load_packed(self.weights(name), keep_adapters=True)

    def train(self, name: str) -> Path:
        """Run a stage, unless it is done."""
        output, settings = self.work / "models" / name, dict(self.config["stages"][name])
        if is_packed(output):
            return output
        fix_random_seed(0)
        nlp, srl = self._start(settings.pop("start"))
        source = settings.pop("teacher", None)
        teacher = load_packed(self.weights(source))[1] if source else None
        for key in settings.keys() & {"words", "imitate"}:
            settings[key] = {corpus: round(n * self.scale) for corpus, n in settings[key].items()}
        stage = Stage(**settings)
        checkpoint = output.with_suffix(".checkpoint")
        train_stage(
            nlp, srl, stage, self.corpus, checkpoint, teacher=teacher, progress=self.progress
        )
        pack_pretrained(srl.model, srl.schema, output, bits=8)
        checkpoint.unlink(missing_ok=True)
        return output

    def ship(self) -> Path:
        """Write the weights and a new candidate table, for the package and as a pipeline."""
        output = self.work / "weights"
        accurate = self.weights(self.config["ship"]["accurate"])
        shutil.copytree(accurate, output / pretrained.ACCURATE.name, dirs_exist_ok=True)
        student = load_packed(self.weights(self.config["ship"]["default"]))[1]
        _lean(student, **self.config["ship"]["lean"])
        pack_pretrained(student.model, student.schema, output, bits=4)
        nlp = spacy.blank("en")
        srl: Any = nlp.add_pipe("srl")
        srl.load_packed(output)
        table = build_shipped_table(nlp, self.corpus, self.scale, **self.config["candidates"])
        table.to_disk(output / pretrained.CANDIDATES)
        explainer: Any = nlp.add_pipe("smartsub_explainer")
        explainer.table = table
        nlp.to_disk(self.work / "pipeline")
        return output

    def learn_effects(self) -> Path:
        """Train what `findings` knows, on the frames of the model that was shipped."""
        nlp = spacy.blank("en")
        srl: Any = nlp.add_pipe("srl")
        srl.load_packed(self.work / "weights")

        def labelled(name: str, items: Sequence[Any]) -> list[tuple[Any, Doc]]:
            items = items[:: math.ceil(1 / self.scale)]
            if not (path := self.corpus / "effects" / f"{name}.spacy").exists():
                docs = nlp.pipe(item.text for item in items)
                write_docbin(path, self.progress(docs, len(items), name))
            return list(zip(items, read_docbin(path, nlp.vocab), strict=True))

        papers = list(read_bionlp(self.data / "bionlp", "train"))
        trials = list(read_trials(self.data / "evidence-inference", "train"))
        articles = labelled("articles", list(read_judged(self.data)))
        told = labelled("told", told_effects())
        model = train_effects(
            labelled("bionlp", papers), labelled("trials", trials), articles, told, papers
        )
        write_bytes(output := self.work / "models" / effect_model.WEIGHTS.name, model.to_bytes())
        return output
