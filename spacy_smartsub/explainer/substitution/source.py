"""Pairing a candidate table with the encoder that built it."""

from dataclasses import dataclass
from functools import cache

from spacy.language import Language

from ...errors import SmartsubError
from ...srl.component import SemanticRoleLabeller
from .choosing import Chooser
from .encoders import WordEncoder, default_encoder, pipeline_encoders
from .table import CandidateTable, default_table


@dataclass
class Source:
    """Where substitutes come from. Whatever is left unset is the default pipeline's.

    spare: the default pipeline's encoder, if it was saved with the explainer.
    """

    nlp: Language | None = None
    table: CandidateTable | None = None
    spare: WordEncoder | None = None
    base_encoder: str | None = None

    def get_table(self) -> CandidateTable:
        if self.table is not None:
            return self.table
        self._require_english("candidate table")
        return default_table()

    def _require_english(self, what: str) -> None:
        if self.nlp is not None and self.nlp.lang != "en":
            raise SmartsubError(
                f"The default {what} is English, and the pipeline's language is {self.nlp.lang!r}. "
                "It needs a component that sets token.pos_, and a table of its own from "
                "`smartsub candidates`."
            )

    def own_encoder(self) -> WordEncoder | None:
        """The pipeline's encoder that built the table. Training since then unmakes the match."""
        table = self.get_table()
        for encoder in pipeline_encoders(self.nlp) if self.nlp is not None else ():
            possible = self.table is not None or isinstance(encoder.pipe, SemanticRoleLabeller)
            if possible and encoder.is_ready and encoder.matches(table.fingerprint):
                return encoder
        return None

    def get_spare(self) -> WordEncoder:
        """A shipped encoder: the one that built the table if any did, or else the default."""
        return self.spare or default_encoder(self.base_encoder)

    def get_encoder(self) -> WordEncoder:
        if encoder := self.own_encoder():
            return encoder
        table = self.get_table()
        if table.language == "en" and self.get_spare().matches(table.fingerprint):
            return self.get_spare()
        raise SmartsubError(
            f"The candidate table was built by the encoder {table.encoder!r}, which is not in this "
            "pipeline or has been trained since. Build it again with `smartsub candidates`."
        )

    def chooser(self) -> Chooser:
        get_encoder = cache(self.get_encoder)

        def get_tagger() -> WordEncoder:
            if get_encoder().can_tag:
                return get_encoder()
            self._require_english("tagger")
            return self.get_spare()

        return Chooser(self.get_table, get_encoder, get_tagger)
