"""From a participant down to the terms that it is about, multiplying the signs on the way.

"loss of PTEN" is PTEN with the sign -1. "the phosphorylation of AKT" is AKT with a process.
"""

from dataclasses import dataclass, replace

from spacy.tokens import Span, Token

from ..text.inflection import possible_lemmas
from .effect_model import CHANGE, DOWN, MODIFYING, PROCESS, SIGNS, UP, EffectModel
from .events import Event, Statement
from .phrases import (
    conjuncts,
    first_phrase,
    is_generic,
    is_joined,
    is_measure,
    opener,
    phrase_from,
    without_opener,
)
from .sides import CAUSING

# Nouns that only carry the term beside them: "levels of insulin", "aspirin treatment".
_AMOUNTS = frozenset(
    "level amount concentration number rate incidence degree extent dose proportion percentage "
    "odd likelihood frequency member".split()
)
# In "patients who had a stroke", these lead from the subjects to their outcome.
_UNDERGOING = frozenset("with have experience develop report achieve show suffer require".split())
_GIVING = frozenset(
    "treatment therapy administration addition application exposure use presence group arm "
    "infusion injection supplementation transfection incubation pretreatment "
    "stimulation".split()
)
# In "PTEN-deficient cells" or "rats given salt", these lead from the subjects to what they got.
_HAVING = frozenset(
    "deficient null -/- knockout lacking depleted treated receiving received given fed exposed "
    "expressing overexpressing transfected stimulated infected taking".split()
)
# These name an outcome together with a "for" or "to" phrase: "time to relapse".
_FOR = ("need", "time", "hazard", "risk")
_NO_NAMES = ("PRP", "DT", "W", "EX", "RB", "CD")
_MOST_DEPTH, _MOST_WORDS = 5, 9


@dataclass(frozen=True)
class Term:
    """sign: 1, -1, or 0 under a change that has no direction.
    path: the words passed on the way down. is_denied: "but not" stands before it.
    is_signed: one of those words names a rise or a fall.
    """

    span: Span
    sign: int = 1
    process: Span | None = None
    is_denied: bool = False
    is_signed: bool = False
    path: tuple[str, ...] = ()

    def with_process(self, process: Span | None) -> "Term":
        return replace(self, process=self.process or process)

    @property
    def text(self) -> str:
        return " ".join(part.text for part in (self.span, self.process) if part)


@dataclass
class Composer:
    """passed: the tokens that were gone through, whose events so belong to a larger claim."""

    statement: Statement
    model: EffectModel
    is_cause: bool
    passed: set[int]

    def terms(self, span: Span, depth: int = 0) -> list[Term]:
        span = without_opener(span)
        if not len(span) or depth > _MOST_DEPTH or is_measure(span):
            return []
        parts = conjuncts(span)
        if len(parts) == 1:
            return self._single(span, depth)
        nested = [self.terms(part, depth + 1) for part, _ in parts]
        last = nested[-1][0] if nested[-1] else None
        terms = []
        for (_, is_denied), own in zip(parts, nested, strict=True):
            for term in own:
                if last and last.path and not term.path:
                    term = self._share(term, last, parts[-1][0])
                terms.append(replace(term, is_denied=term.is_denied or is_denied))
        return terms

    def _share(self, term: Term, last: Term, whole: Span) -> Term:
        """The last conjunct's head or its "of" phrase may serve the earlier ones too."""
        if (
            last.span.end < whole.end
            and len(term.span) < 4
            and self.model.kind(term.span[-1].text) is None
        ):
            return replace(last, span=term.span)  # "IL-2 and IL-4 production"
        if len(term.span) == 1 and self.model.kind(term.span.text) in (PROCESS, MODIFYING):
            return replace(last, process=term.span)  # "uptake and release of A"
        return term

    def _single(self, span: Span, depth: int) -> list[Term]:
        phrase, event = first_phrase(span), self.statement.participant(span).event
        if not len(phrase):  # A clause, such as "to inhibit A".
            if event is None or event.theme is None or event.theme.span.start <= span.start:
                return []
            return self._through(event.frame.predicate, event.theme.span, depth)
        rest = span[len(phrase) :]
        if self.is_cause and (had := self._had(phrase, rest)):
            return self._through(*had, depth)
        core, sign, path = self._without_modifiers(phrase)
        if not len(core) or (len(core) == 1 and core[0].tag_.startswith(_NO_NAMES)):
            return []
        inner = self._inner(core, rest, event)
        name = event.frame.predicate if event else core[-1:]
        terms = self._through(name, inner, depth) if inner is not None else []
        if not terms and is_generic(core):
            terms = self._generic(core, rest, depth)
        elif not terms:
            is_bare = len(core) == 1 and rest[:1].text != "of"
            if is_bare and (self.model.kind(core.text) in SIGNS or _is_carrier(core[0])):
                return []
            links = ("of", "for", "to") if core[-1].lower_ in _FOR else ("of",)
            tail = first_phrase(rest[1:]) if len(rest) and rest[0].lower_ in links else rest[:0]
            end = tail.end if 0 < len(tail) <= _MOST_WORDS - len(core) else core.end
            terms = [Term(span.doc[core.start : end])]
        return [
            replace(
                t, sign=t.sign * sign, path=(*path, *t.path), is_signed=t.is_signed or bool(path)
            )
            for t in terms
        ]

    def _generic(self, core: Span, rest: Span, depth: int) -> list[Term]:
        """Of "patients who withdrew" only the verb tells; of "treated mice", only the adjective."""
        if self.is_cause:
            is_named = len(core) > 1 and not core[-2].like_num and not is_generic(core[:-1])
            return self.terms(rest, depth + 1) if rest[:1].text == "of" else [Term(core)] * is_named
        for i, token in enumerate(rest[:_MOST_WORDS]):
            if token.pos_ == "VERB" or token.lower_ in ("with", "had"):
                outcome = phrase_from(rest, token.i + 1)
                if len(outcome) and _UNDERGOING.intersection(possible_lemmas(token.lower_)):
                    return self.terms(outcome, depth + 1)
                return [Term(rest[i : i + 1 + len(first_phrase(outcome))])]
        is_quality = len(core) > 1 and core[-1].lower_.startswith(("effect", "abilit", "value"))
        return [Term(core)] * is_quality

    def _through(self, name: Span, inner: Span, depth: int) -> list[Term]:
        kind, terms = self.model.kind(name.text), self.terms(inner, depth + 1)
        self.passed |= {name.start} if terms else set()
        return [
            replace(
                term.with_process(name if kind in (PROCESS, MODIFYING) else None),
                sign=term.sign * SIGNS.get(kind or "", 1),
                is_signed=term.is_signed or kind in (UP, DOWN),
                path=(name.text.lower(), *term.path),
            )
            for term in terms
        ]

    def _had(self, phrase: Span, rest: Span) -> tuple[Span, Span] | None:
        """RETURNS: a word of _HAVING, and what was had."""
        for i, token in enumerate(phrase):
            if i and token.lower_ in _HAVING and (is_joined(token) or token.tag_ != "VBN"):
                if token.tag_ == "VBG" and not is_joined(token):
                    return phrase[i : i + 1], phrase.doc[token.i + 1 : rest.end]
                return phrase[i : i + 1], phrase[:i]
        for i, token in enumerate(rest[:3]):
            if token.lower_ in _HAVING and i + 1 < len(rest):
                return rest[i : i + 1], rest[i + 1 :]
        is_member = len(rest) > 2 and rest[0].lower_ == "in" and is_generic(phrase)
        if is_member and first_phrase(rest[1:])[-1:].text in ("group", "groups", "arm"):
            return rest[:1], rest[1:]
        if len(rest) > 1 and rest[0].lower_ in ("on", "with") and is_generic(phrase):
            return rest[:1], rest[1:]
        return None

    def _without_modifiers(self, phrase: Span) -> tuple[Span, int, tuple[str, ...]]:
        """Determiners, degrees, causes such as "TNF-induced", and signs such as "reduced"."""
        start, sign, path = 0, 1, []
        for i, token in enumerate(phrase[:-1]):
            kind = self.model.kind(token.text)
            is_shaped = token.tag_ in ("JJR", "RBR") or token.lower_.endswith(("ed", "defective"))
            is_signed = is_shaped and kind in (UP, DOWN, CHANGE)
            if is_joined(phrase[i + 1]):
                continue
            if is_joined(token) and (is_signed or CAUSING.fullmatch(phrase[: i + 1].text)):
                start = i + 1
            elif is_signed:
                start, sign = i + 1, sign * SIGNS[kind or ""]
                path.append(token.lower_)
                self.passed.add(token.i)
            elif i == start and _is_empty(token):
                start = i + 1
        is_cut = phrase[start:].text.count(")") > phrase[start:].text.count("(")
        return phrase[0 if is_cut else start :], sign, tuple(path)

    def _inner(self, core: Span, rest: Span, event: Event | None) -> Span | None:
        """What a head such as "loss", "uptake" or "levels" is of; None for any other head."""
        head = (
            event.frame.predicate
            if event and event.frame.predicate.start >= core.start
            else core[-1:]
        )
        word, kind = head.text.lower().removesuffix("s"), self.model.kind(head.text)
        is_carrier = word in _AMOUNTS or (self.is_cause and word in _GIVING)
        # "ACE inhibitors" are a drug, and no want of ACE.
        if not (is_carrier or kind) or word.endswith(("or", "er", "ist")) and not is_carrier:
            return None
        if word in _GIVING and (link := next((t for t in rest if t.lower_ == "with"), None)):
            return core.doc[link.i : rest.end]  # "treatment of cells with A"
        theme = event.theme.span if event and event.theme and kind else None
        if theme is not None and rest.start <= theme.start < rest.end:
            return core.doc[theme.start : max(theme.end, rest.end)]
        following = ("of", "with", "to") if word in _GIVING else ("of", "in")[: 1 + (kind in SIGNS)]
        if len(rest) > 1 and opener(rest) in following:
            return rest
        before = core[: head.start - core.start]
        is_noun = len(before) and not before[-1].tag_.startswith(("JJ", "VB", "RB", "DT"))
        # Less "blood loss" is not more blood.
        return before if is_noun and (self.is_cause or word != "los") else None


def _is_carrier(token: Token) -> bool:
    return token.lower_.removesuffix("s") in _AMOUNTS


def _is_empty(token: Token) -> bool:
    is_degree = token.lower_ in ("significant", "marked", "mean", "overall", "both", "only", "such")
    return is_degree or token.tag_ in ("DT", "PDT", "PRP$", "RB", "CC") or token.is_space
