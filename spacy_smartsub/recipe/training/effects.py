"""Learning what `findings` knows: the signs of words, and which claims a sentence makes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from scipy import optimize, sparse
from scipy.special import log_softmax
from spacy.tokens import Doc

from ...annotation.frames import DENIED
from ...corpus.formats.marked_events import MarkedText
from ...corpus.formats.trials import TrialResult, likeness
from ...extraction import effect_model as effects
from ...extraction.claim_features import claim_features, sentence_cues
from ...extraction.claims import Claim, find_claims
from ...extraction.effect_model import N_FEATURES, NOTHING, NULL, EffectModel
from ...extraction.events import read_statements
from ...text.inflection import possible_lemmas
from ..data.told_effects import ToldEffect
from ..labels.judged_rows import JudgedParagraph, claim_digest

# A claim's features, and its verdict.
Example = tuple[Sequence[str], int]
_KINDS = {1: effects.UP, -1: effects.DOWN, 0: effects.CHANGE}
# A word counts if it was marked this often, and in this share of its uses.
_LEAST_TRIGGERS, _LEAST_SHARE = 2, 0.2
_LEAST_CAUSED, _NAMED_SHARE = 0.1, 0.4
_PENALTY, _WORTH_PENALTY, _RESULTS_EVERY = 3.0, 15.0, 16
# The events are about molecules, and lack the words of clinics. These are model-labelled.
_GIVEN = {
    effects.UP: "higher greater more larger longer faster better superior rise raise gain improve "
    "improvement prolong extend boost accelerate elevation activator inducer agonist stimulator "
    "enhancer promoter cause produce lead result increment strengthen",
    effects.DOWN: "lower less fewer smaller shorter slower worse inferior fall drop decline slow "
    "shorten relieve alleviate ameliorate deficient deficiency null -/- knockout lack absence "
    "inhibitor suppressor repressor antagonist blocker protect prevention lessen delay mutant "
    "weaken minimize kill",
    effects.CHANGE: "differ difference different change impact regulator modulator associate "
    "modify",
    effects.PROCESS: "activity function signaling signalling uptake",
    # Those that people mark now and then, and that mostly say nothing.
    "": "be have do show find use treat treatment stimulation level high low presence addition "
    "response by in with after through via upon when due following observe detect exposure "
    "transfect transfection target study active effective pathway cycle mrna receive therapy "
    "chemotherapy culture administer administration inject injection positive negative",
}


def learn_kinds(papers: Iterable[MarkedText]) -> dict[str, str]:
    """For each trigger's lemma, the kind that people mostly gave it."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    uses, caused = Counter[str](), Counter[str]()
    for paper in papers:
        for word in re.findall(r"\w+", _joined(paper.text)) + re.findall(r"(?<=-)\w+", paper.text):
            uses.update(possible_lemmas(word))
        for event in {event.trigger: event for event in paper.events.values()}.values():
            if (word := _joined(paper.text[slice(*event.trigger)])).isalpha():
                kind = _KINDS[event.sign] if event.is_regulation else effects.PROCESS
                for form in possible_lemmas(word):
                    counts[form][kind] += 1
                    caused[form] += bool(event.causes)
    given = {word: kind for kind, words in _GIVEN.items() for word in words.split()}
    kinds = {}
    for word, tally in counts.items():
        ((kind, count),) = tally.most_common(1)
        is_common = count >= _LEAST_TRIGGERS and tally.total() >= _LEAST_SHARE * uses[word]
        if is_common and not given.keys() & possible_lemmas(word):
            is_modifying = kind == effects.PROCESS and caused[word] >= _LEAST_CAUSED * count
            kinds[word] = effects.MODIFYING if is_modifying else kind
    return kinds | given


def learn_sorts(papers: Iterable[MarkedText], trials: Iterable[TrialResult]) -> dict[str, str]:
    """Whether a word is mostly part of an entity, an outcome or a treatment, or of none."""

    def words(text: str) -> set[str]:
        return {word.removesuffix("s") for word in re.findall(r"[a-z]{3,}\b", text.lower())}

    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    named: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for paper in papers:
        triggers = {event.trigger for event in paper.events.values()}
        places = set(paper.entities.values()) - triggers
        uses["e"].update(words(paper.text))
        named["e"].update(words(" ".join(paper.text[a:b] for a, b in places)))
    for trial in trials:
        for sort, text in (("o", trial.outcome), ("t", f"{trial.intervention} {trial.comparator}")):
            uses[sort].update(words(f"{trial.text} {text}"))
            named[sort].update(words(text))
    return {
        word: "".join(s for s in "eot" if 2 <= named[s][word] >= _NAMED_SHARE * uses[s][word])
        or "-"
        for word, count in (uses["e"] + uses["o"]).items()
        if count > 2 or any(tally[word] > 1 for tally in named.values())
    }


def _joined(text: str) -> str:
    return text.lower().replace("-", "")


def _claims(doc: Doc, model: EffectModel) -> Iterator[tuple[Claim, Sequence[str]]]:
    for statement in read_statements(doc, 0):
        cues = sentence_cues(statement)
        for claim in find_claims(statement, model):
            yield claim, claim_features(claim, statement, cues, model)


def event_examples(paper: MarkedText, doc: Doc, model: EffectModel) -> Iterator[Example]:
    """People marked only what holds between their entities, so other claims teach nothing."""
    signs = defaultdict(set)
    for cause, target, sign in paper.signed_pairs() | paper.signed_pairs(denied=True):
        signs[paper.same.get(cause, cause), paper.same.get(target, target)].add(sign)
    for claim, features in _claims(doc, model):
        spans = [term.span for term in (claim.cause, claim.target) if term]
        names = [
            [paper.same.get(name, name) for name in paper.entities_at(s.start_char, s.end_char)]
            for s in spans
        ]
        if claim.cause and all(names):
            marked = {sign for a in names[0] for b in names[1] for sign in signs[a, b]}
            right = claim.net_sign if claim.net_sign in marked else min(marked, default=None)
            yield features, NOTHING if right is None else effects.BY_SIGN[right]


def trial_examples(result: TrialResult, doc: Doc, model: EffectModel) -> Iterator[Example]:
    """Only claims about the outcome teach, and the other readings of their words."""

    def is_arm(text: str) -> bool:
        return max(likeness(text, result.intervention), likeness(text, result.comparator)) > 0

    claims = list(_claims(doc, model))
    matches = [likeness(claim.target.text, result.outcome) for claim, _ in claims]
    best = max(matches, default=0)
    about = [claim for (claim, _), match in zip(claims, matches, strict=True) if match == best]
    words = {claim.word.start: claim.how[1] for claim in about if best >= 0.2}
    has_arm = any(claim.cause and is_arm(claim.cause.span.text) for claim in about)
    for (claim, features), match in zip(claims, matches, strict=True):
        cause = claim.cause.span.text if claim.cause else None
        if not match and words.get(claim.word.start, claim.how[1]) != claim.how[1]:
            yield features, NOTHING
        elif match < best or best < 0.2:
            continue
        elif cause is None or is_arm(cause):
            sign = result.direction * (-1 if result.is_turned(cause) else 1)
            # "A differed from B" gives no direction, whichever the doctor found elsewhere.
            sign_given = sign if claim.net_sign or claim.status == DENIED else 0
            yield features, effects.BY_SIGN[sign_given] if sign else NULL
        elif has_arm:
            yield features, NOTHING


def article_examples(paragraph: JudgedParagraph, doc: Doc, model: EffectModel) -> Iterator[Example]:
    for statement in read_statements(doc, 0):
        statement.part = paragraph.part
        cues = sentence_cues(statement)
        for claim in find_claims(statement, model):
            if (verdict := paragraph.verdicts.get(claim_digest(claim, statement))) is not None:
                yield claim_features(claim, statement, cues, model), verdict


def told_examples(told: ToldEffect, doc: Doc, model: EffectModel) -> Iterator[Example]:
    for claim, features in _claims(doc, model):
        if claim.cause:
            terms = claim.cause.span.text.lower(), claim.target.span.text.lower()
            is_told = terms == (told.cause, told.target)
            yield features, effects.BY_SIGN[told.sign] if is_told else NOTHING


def fit(examples: Sequence[Example], n_classes: int, penalty: float) -> np.ndarray:
    """Multinomial logistic regression. RETURNS: (N_FEATURES, n_classes)"""
    hashed = [effects.hash_claim(features) for features, _ in examples]
    used, columns = np.unique(np.concatenate(hashed), return_inverse=True)
    rows = np.repeat(np.arange(len(hashed)), list(map(len, hashed)))
    inputs = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    wanted = np.eye(n_classes)[[verdict for _, verdict in examples]]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(inputs @ flat.reshape(len(used), -1), axis=1)
        gradient = (inputs.T @ (np.exp(logs) - wanted)).ravel() + penalty * flat
        return -(logs * wanted).sum() + penalty * flat @ flat / 2, gradient

    start = np.zeros(len(used) * wanted.shape[1])
    fitted = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    weights = np.zeros((N_FEATURES, wanted.shape[1]), np.float32)
    weights[used] = fitted.x.reshape(len(used), -1)
    return weights


def train_effects(
    papers: Sequence[tuple[MarkedText, Doc]],
    trials: Sequence[tuple[TrialResult, Doc]],
    articles: Iterable[tuple[JudgedParagraph, Doc]],
    told: Iterable[tuple[ToldEffect, Doc]],
    triggers: Sequence[MarkedText],
) -> EffectModel:
    """The Docs hold the labeller's own frames. triggers: the texts that teach what words name."""
    sorts = learn_sorts(triggers, (result for result, _ in trials))
    model = EffectModel(learn_kinds(triggers), sorts, np.zeros(0))
    judged = [e for paragraph, doc in articles for e in article_examples(paragraph, doc, model)]
    judged += [e for effect, doc in told for e in told_examples(effect, doc, model)]
    examples = [e for paper, doc in papers for e in event_examples(paper, doc, model)]
    results = [e for result, doc in trials for e in trial_examples(result, doc, model)]
    verdicts = fit(examples + results + judged, len(effects.VERDICTS), _PENALTY)
    # What a doctor chose as evidence is worth having, but more of it would drown the articles.
    judged += [example for example in results if example[1] != NOTHING][::_RESULTS_EVERY]
    worth = fit([(features, int(v != NOTHING)) for features, v in judged], 2, _WORTH_PENALTY)
    return EffectModel(model.kinds, sorts, np.hstack([verdicts, worth]))
