"""The default pipeline's training, dev and test sets, from the public corpora."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ...corpus.families import find_copies, split_by_family
from ...corpus.formats.docbin import write_docbin
from ...corpus.formats.ewt import read_ewt
from ...corpus.formats.frame_files import read_frame_examples, read_rolesets
from ...corpus.formats.masc import read_masc
from ...corpus.formats.pasbio import read_pasbio
from ...corpus.metadata import Dropped, OnDrop
from ...storage.outputs import write_text
from .templates import make_template_docs
from .unlabelled import article_sentences


def prepare_corpora(
    data: Path, output: Path, nlp: Language, *, limit: int | None = None, on_drop: OnDrop
) -> dict[str, int]:
    """Write `<split>/<corpus>.spacy` and `aliases.json`. RETURNS: the Docs in each file.

    limit: the most Docs in a file, for a trial run.
    """
    sets = {
        f"{split}/pasbio": docs[:limit]
        for split, docs in split_by_family(
            read_pasbio(data / "pasbio", nlp, on_drop=on_drop)
        ).items()
    }
    for split in ("train", "dev", "test"):
        docs = read_ewt(data / "ud-ewt", data / "propbank-ewt", split, nlp.vocab, on_drop=on_drop)
        sets[f"{split}/ewt"] = list(islice(docs, limit))
    frames = data / "propbank-frames"
    examples = list(islice(read_frame_examples(frames, nlp.vocab, on_drop=on_drop), limit))
    held_out = [doc for name in sets if name.startswith(("dev", "test")) for doc in sets[name]]
    sets["train/frames"] = list(without_copies(examples, held_out, on_drop))
    masc = read_masc(data / "masc-treebank", data / "masc-propbank", nlp.vocab, on_drop=on_drop)
    sets["train/masc"] = list(islice(masc, limit))
    sets["train/templates"] = list(islice(make_template_docs(nlp), limit))
    texts = article_sentences(data, [doc.text for doc in held_out], limit)
    sets["unlabelled/articles"] = list(map(nlp.make_doc, texts))
    for name, members in sets.items():
        write_docbin(output / f"{name}.spacy", members)
    # Unreadable files were reported with the examples.
    aliases = {r.sense: r.aliases for r in read_rolesets(frames, on_drop=lambda _: None)}
    write_text(output / "aliases.json", json.dumps(aliases))
    return {name: len(members) for name, members in sorted(sets.items())}


def without_copies(examples: list[Doc], held_out: list[Doc], on_drop: OnDrop) -> Iterator[Doc]:
    """The frame files quote the treebank, its dev and test sentences included."""
    copies = find_copies([doc.text for doc in examples], [doc.text for doc in held_out])
    for i, doc in enumerate(examples):
        if i in copies:
            on_drop(Dropped(f"frame example {doc.text!r}", "resembles a dev or test sentence."))
        else:
            yield doc
