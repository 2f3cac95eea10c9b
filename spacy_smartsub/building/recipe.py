"""The recipe: named stages, each of which starts from packed weights and leaves packed weights."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import fix_random_seed, load_config
from spacy.vocab import Vocab

from ..corpus.formats.docbin import read_docbin, write_docbin
from ..corpus.formats.frame_files import read_rolesets
from ..corpus.recipe.trees import TREEBANKS, take_trees, treebank_sentences
from ..errors import SmartsubError
from ..pretrained.packing import is_packed
from ..runtime.progress import Progress, silent
from ..srl.component import SemanticRoleLabeller
from ..srl.weights import pack_pretrained
from ..text import splitting
from .lexicon import Lexicon
from .splitter import train_splitter
from .stages import Stage, train_stage
from .starts import load_packed, start_student, start_teacher
from .tree_labels import label_trees

FIRST = "first"


@dataclass(frozen=True)
class Recipe:
    """work: holds `corpus/`, and in `models/` a folder of packed weights for each stage."""

    config: dict[str, Any]
    work: Path

    @classmethod
    def read(cls, path: Path, work: Path) -> "Recipe":
        return cls(load_config(path), work)

    @property
    def corpus(self) -> Path:
        return self.work / "corpus"

    def weights(self, name: str) -> Path:
        folder = self.work / "models" / name
        if not is_packed(folder):
            raise SmartsubError(f"{folder}: holds no weights yet. Run the step {name!r} first.")
        return folder

    def label(self, data: Path, *, scale: float = 1.0, progress: Progress = silent) -> None:
        """Write CRAFT's training articles and GENIA with model-labelled frames."""
        settings = self.config["label"]
        nlp, srl = load_packed(self.weights(settings["model"]))
        files = [path for split in ("dev", "test") for path in (self.corpus / split).iterdir()]
        held_out = [doc for path in files for doc in read_docbin(path, nlp.vocab)]
        rolesets = {
            roleset.sense: roleset.descriptions
            for roleset in read_rolesets(data / "propbank-frames", on_drop=lambda _: None)
        }
        for name, read in TREEBANKS.items():
            output = self.corpus / "trees" / f"{name}.spacy"
            if output.exists():
                continue
            items = take_trees(read(data / name, nlp.vocab), settings[name] * scale, held_out)
            complete = read_docbin(self.corpus / "train" / "ewt.spacy", nlp.vocab)
            lexicon = Lexicon(srl.schema, complete, (tree for tree, _ in items))
            label_trees(srl, items, lexicon, rolesets, progress=progress)
            write_docbin(output, (doc for _, doc in items))

    def split(self, data: Path, *, scale: float = 1.0) -> Path:
        """Train the sentence splitter."""
        corpora = list(treebank_sentences(data))
        for name in ("ewt", "masc"):
            docs = read_docbin(self.corpus / "train" / f"{name}.spacy", Vocab())
            corpora.append([doc.text for doc in docs])
        output = self.work / "models" / splitting.WEIGHTS.name
        train_splitter((texts[: math.ceil(scale * len(texts))] for texts in corpora), output)
        return output

    def _start(self, name: str) -> tuple[Language, SemanticRoleLabeller]:
        if name == "teacher":
            return start_teacher(self.weights(FIRST), self.corpus, **self.config[name])
        if name == "student":
            return start_student(self.weights(FIRST), self.corpus, **self.config[name])
        return load_packed(self.weights(name), keep_adapters=True)

    def train(self, name: str, *, scale: float = 1.0, progress: Progress = silent) -> Path:
        """Run a stage, unless it is done. scale: the share of its words to read."""
        if name not in self.config["stages"]:
            raise SmartsubError(f"Unknown stage {name!r}. Choose from {[*self.config['stages']]}.")
        output, settings = self.work / "models" / name, dict(self.config["stages"][name])
        if is_packed(output):
            return output
        fix_random_seed(0)
        nlp, srl = self._start(settings.pop("start"))
        source = settings.pop("teacher", None)
        teacher = load_packed(self.weights(source))[1] if source else None
        stage = Stage(**settings)
        stage = replace(stage, words={k: round(n * scale) for k, n in stage.words.items()})
        checkpoint = output.with_suffix(".checkpoint")
        train_stage(nlp, srl, stage, self.corpus, checkpoint, teacher=teacher, progress=progress)
        pack_pretrained(srl.model, srl.schema, output, bits=8)
        checkpoint.unlink(missing_ok=True)
        return output
