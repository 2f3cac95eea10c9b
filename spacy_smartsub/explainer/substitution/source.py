"""Pairing a candidate table with the encoder that built it."""

from dataclasses import dataclass
from functools import cache

from spacy.language import Language

from ...errors import SmartsubError
from ...pretrained import BASE_ENCODER
from ...srl.component import SemanticRoleLabeller
from .building import renew_vectors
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
        return self.spare or default_encoder(self.base_encoder)

    def get_encoder(self) -> WordEncoder:
        if encoder := self.own_encoder():
            return encoder
        table = self.get_table()
        if table.language == "en" and (spare := self.get_spare()).matches(table.fingerprint):
            return spare
        if table.language == "en" and table.encoder.endswith(f"({BASE_ENCODER})"):
            # Built by an earlier default model, whose weights are gone.
            self.table = renew_vectors(table, spare)
            return spare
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

        def get_table() -> CandidateTable:
            get_encoder()  # It may renew the table.
            return self.get_table()

        is_own = self.table is not None and not self.table.shipped
        return Chooser(
            get_table, get_encoder, get_tagger, is_own, str(self.nlp.lang if self.nlp else "en")
        )
