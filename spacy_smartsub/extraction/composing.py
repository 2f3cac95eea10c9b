"""From a participant down to the terms that it is about, multiplying the signs on the way.

"loss of PTEN" is PTEN with the sign -1. "the phosphorylation of AKT" is AKT with a process.
"""

from dataclasses import dataclass, field, replace

from spacy.tokens import Span

from ..text.inflection import possible_lemmas
from .effect_model import CHANGE, DOWN, MODIFYING, PROCESS, SIGNS, UP, EffectModel
from .events import Event, Statement
from .phrases import (
    CAUSING,
    DOER,
    conjuncts,
    first_phrase,
    has_symbol,
    is_fixed,
    is_generic,
    is_joined,
    is_measure,
    is_subjects,
    opener,
    overlap,
    phrase_from,
    without_opener,
)
from .surroundings import cause_in
from .terms import (
    AMOUNTS,
    COUNTS,
    Term,
    is_carrier,
    is_empty,
    is_listing,
    trimmed,
    without_dose,
    without_listing,
)

# In "patients who had a stroke", these lead from the subjects to their outcome.
_UNDERGOING = frozenset("with have experience develop report achieve show suffer require".split())
_GIVING = frozenset(
    "treatment therapy administration addition application exposure use presence group arm "
    "monotherapy infusion injection supplementation transfection incubation pretreatment "
    "stimulation".split()
)
# In "PTEN-deficient cells" or "rats given salt", these lead from the subjects to what they got.
_HAVING = frozenset(
    "deficient null -/- knockout lacking depleted treated receiving received given fed exposed "
    "expressing overexpressing transfected stimulated infected taking consuming".split()
)
# These name an outcome together with a "for" or "to" phrase: "time to relapse".
_FOR = ("need", "time", "hazard", "risk")
# These name nothing without a further word.
_VAGUE = frozenset(
    "function activity expression response proces factor condition score measure change risk "
    "gene protein outcome level baseline work model finding method addition objective".split()
)
_NO_NAMES = ("PRP", "DT", "W", "EX", "RB", "CD")
_MOST_DEPTH, _MOST_WORDS = 5, 9


@dataclass
class Composer:
    """passed: the tokens that were gone through, whose events so belong to a larger claim."""

    statement: Statement
    model: EffectModel
    is_cause: bool
    passed: set[int]
    _known: dict[tuple[int, int], list[Term]] = field(default_factory=dict)

    def terms(self, span: Span) -> list[Term]:
        if (place := (span.start, span.end)) not in self._known:
            self._known[place] = self._terms(span, 0)
        return self._known[place]

    def _terms(self, span: Span, depth: int, *, is_inside: bool = False) -> list[Term]:
        """is_inside: it stands under a word that has a sign."""
        span = without_opener(without_listing(span))
        if not len(span) or depth > _MOST_DEPTH or is_measure(span):
            return []
        parts = conjuncts(span)
        if len(parts) == 1:
            return self._single(span, depth)
        nested = [self._terms(part, depth + 1) for part, _ in parts]
        last = nested[-1][0] if nested[-1] else None
        terms, lead = [], None
        for k, ((part, is_denied), own) in enumerate(zip(parts, nested, strict=True)):
            # "a fall in A and a rise in B", "lowers A and raises B": the second is its own claim.
            is_verb = (
                part[0].tag_ in ("VB", "VBP", "VBZ") and self.model.kind(part[0].text) in SIGNS
            )
            if k + 1 < len(parts) and is_listing(parts[k + 1][0]) and not any(t.path for t in own):
                continue  # "kinases, such as A and B"
            if k and (is_verb or (is_inside and any(term.is_signed for term in own))):
                break
            # In "reduced pain and fever", the first part's sign serves the second too.
            _, sign, path = self._without_modifiers(first_phrase(part))
            if path or part[0].tag_ == "DT":
                lead = (sign, path) if path and part[0].lower_ != "the" else None
            for term in own:
                if last and last.path and not term.path:
                    term = self._share(term, last, parts[-1][0])
                elif lead and not term.is_signed:
                    term = replace(term, sign=lead[0], is_signed=True, path=lead[1] + term.path)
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
        phrase = first_phrase(span)
        event = self.statement.event_of(span, phrase)
        if not len(phrase):  # A clause, such as "to inhibit A".
            if (
                event is None
                or event.theme is None
                or event.theme.span.start <= span.start
                and depth
            ):
                return []
            return self._through(event.frame.predicate, event.theme.span, depth)
        rest = span[len(phrase) :]
        if named := self._named(phrase, rest, depth):
            return named
        if self.is_cause and (had := self._had(phrase, rest)):
            return self._through(*had, depth)
        core, sign, path = self._without_modifiers(trimmed(phrase))
        if self.is_cause and len(core) and not len(core := without_dose(core)):
            return self._terms(rest, depth + 1) if rest[:1].text == "of" else []
        if not len(core) or (len(core) == 1 and core[0].tag_.startswith(_NO_NAMES)):
            return []
        inner = self._inner(core, rest, event)
        name = event.frame.predicate if event else core[-1:]
        terms = self._through(name, inner, depth) if inner is not None else []
        partner = event.agent if event and event.frame.lemma in ("bind", "interact") else None
        if terms and partner and not any(overlap(term.span, partner.span) for term in terms):
            terms += self._through(name, partner.span, depth)
        if not terms and len(core) == 1 and self.model.kind(core.text):
            terms = self._owner(phrase, core, depth)
        if not terms and is_generic(core) and not is_fixed(core[-1]):
            terms = self._generic(core, rest, depth)
        elif not terms:
            is_bare = len(core) == 1 and rest[:1].text != "of"
            if is_bare and (self.model.kind(core.text) in SIGNS or is_carrier(core[0])):
                return []
            links = ("of", "for", "to") if core[-1].lower_ in _FOR else ("of",)
            tail = first_phrase(rest[1:]) if len(rest) and rest[0].lower_ in links else rest[:0]
            end = trimmed(tail).end if 0 < len(tail) <= _MOST_WORDS - len(core) else core.end
            terms = [Term(span.doc[core.start : end])]
        return [
            replace(
                t, sign=t.sign * sign, path=(*path, *t.path), is_signed=t.is_signed or bool(path)
            )
            for t in terms
            if self._names_something(t.span)
        ]

    def _names_something(self, span: Span) -> bool:
        """An adjective may stand for a thing, as in "vascular growth"."""
        text, last = span.text, span[-1]
        is_whole = text.count("(") == text.count(")") and "-" not in (text[0], text[-1])
        is_whole &= text[0] != ","
        is_thing = has_symbol(text) or "e" in self.model.sort(last.lower_)
        is_vague = text.lower().removesuffix("s") in _VAGUE or " et al" in text
        return is_whole and not is_vague and (is_thing or not last.tag_.startswith(("JJ", "RB")))

    def _named(self, phrase: Span, rest: Span, depth: int) -> list[Term]:
        """The names in "kinases, such as A and B" and "the kinase, A"."""
        after = rest[1:] if rest[:1].text == "," else rest
        is_apposed = 0 < len(after) < len(rest) and phrase[0].tag_ == "DT" and after[0].tag_ != "DT"
        is_apposed = is_apposed and _is_name(first_phrase(after)) > _is_name(phrase)
        if not (is_listing(after) or is_apposed):
            return []
        return self._terms(after, depth + 1) if not self.model.kind(phrase[-1].text) else []

    def _owner(self, phrase: Span, noun: Span, depth: int) -> list[Term]:
        """The "A" of "A-mediated signalling", or of "blocks A and its release"."""
        owner = cause_in(phrase[:-1]) if len(phrase) > 1 else None
        if phrase[0].lower_ == "its":
            earlier = [e.theme.span for e in self.statement.events if e.theme]
            earlier = [s for s in earlier if s.end <= phrase.start and has_symbol(s.text)]
            owner = max(earlier, key=lambda span: span.start, default=None)
        terms = self._through(noun, owner, depth) if owner else []
        return [replace(term, path=("owner", *term.path)) for term in terms]

    def _generic(self, core: Span, rest: Span, depth: int) -> list[Term]:
        """Of "patients who withdrew" only the verb tells; of "treated mice", only the adjective."""
        if self.is_cause:
            is_named = len(core) > 1 and not core[-2].like_num and not is_generic(core[:-1])
            is_named &= is_subjects(core)
            return (
                self._terms(rest, depth + 1) if rest[:1].text == "of" else [Term(core)] * is_named
            )
        for i, token in enumerate(rest[:_MOST_WORDS]):
            if token.pos_ == "VERB" or token.lower_ in ("with", "had"):
                outcome = phrase_from(rest, token.i + 1)
                if len(outcome) and _UNDERGOING.intersection(possible_lemmas(token.lower_)):
                    return self._terms(outcome, depth + 1)
                return [Term(rest[i : i + 1 + len(first_phrase(outcome))])]
        is_quality = len(core) > 1 and core[-1].lower_.startswith(("effect", "abilit", "value"))
        return [Term(core)] * is_quality

    def _through(self, name: Span, inner: Span, depth: int) -> list[Term]:
        kind = self.model.kind(name.text)
        terms = self._terms(inner, depth + 1, is_inside=kind in (UP, DOWN))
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
            if not (i and token.lower_ in _HAVING):
                continue
            if not is_joined(token) and (token.tag_ == "VBG" or is_subjects(phrase[:i])):
                return phrase[i : i + 1], phrase.doc[token.i + 1 : rest.end]
            if is_joined(token) or token.tag_ != "VBN":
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
            if token.tag_ in ("NN", "NNS", "NNP") and not (is_joined(token) or is_empty(token)):
                continue
            kind = self.model.kind(token.text)
            is_shaped = token.tag_ in ("JJR", "RBR") or token.lower_.endswith(("ed", "defective"))
            is_signed = is_shaped and kind in (UP, DOWN, CHANGE) and not is_fixed(token)
            if is_joined(phrase[i + 1]):
                continue
            if is_joined(token) and (is_signed or CAUSING.fullmatch(phrase[: i + 1].text)):
                start = i + 1
            elif is_signed:
                start, sign = i + 1, sign * SIGNS[kind or ""]
                path.append(token.lower_)
                self.passed.add(token.i)
            elif i == start and is_empty(token):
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
        carries = word in AMOUNTS or (self.is_cause and word in _GIVING)
        carries |= word in COUNTS and rest[:1].text == "of"
        if word in ("ability", "capacity"):  # "the ability of A to block B"
            return next((core.doc[t.i + 1 : rest.end] for t in rest[:-1] if t.text == "to"), None)
        # "ACE inhibitors" are a drug, and no want of ACE.
        if is_joined(head[0]) and carries:  # "sub-group"
            return None
        if not (carries or kind) or is_fixed(head[-1]) or (DOER.search(word) and not carries):
            return None
        if word in _GIVING and (link := next((t for t in rest if t.lower_ == "with"), None)):
            return core.doc[link.i : rest.end]  # "treatment of cells with A"
        before = core[: head.start - core.start]
        is_noun = len(before) and not before[-1].tag_.startswith(("JJ", "VB", "RB", "DT"))
        # "weight loss in adults", "enzyme treatment of cells". Less "blood loss" is not more blood.
        is_compound = word in _GIVING and not is_carrier(before[-1]) if is_noun else False
        is_compound |= kind in SIGNS and (rest[:1].text != "of" or rest[1:2].text == "function")
        if is_noun and is_compound:
            return before if self.is_cause or word != "los" else None
        theme = event.theme.span if kind and event and event.theme else None
        if theme is not None and rest.start <= theme.start < rest.end:
            return core.doc[theme.start : max(theme.end, rest.end)]
        following = ("of", "with", "to") if word in _GIVING else ("of", "in")[: 1 + (kind in SIGNS)]
        if len(rest) > 1 and opener(rest) in following:
            return rest
        return before if is_noun and (self.is_cause or word != "los") else None


def _is_name(phrase: Span) -> bool:
    """Such as "p53". In "microRNA" and "a DNA helicase", the capitals name only a kind."""
    last = phrase[-1:].text
    return has_symbol(last) and (any(map(str.isdigit, last)) or not last.endswith("NA"))
