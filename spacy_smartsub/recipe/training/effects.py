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
from ...extraction.claims import Claim, claim_features, find_claims
from ...extraction.effect_model import N_FEATURES, NOTHING, NULL, EffectModel
from ...extraction.events import read_statements
from ...text.inflection import possible_lemmas

# A claim's features, and its verdict.
Example = tuple[Sequence[str], int]
_KINDS = {1: effects.UP, -1: effects.DOWN, 0: effects.CHANGE}
# A word counts if it was marked this often, and in this share of its uses.
_LEAST_TRIGGERS, _LEAST_SHARE = 2, 0.2
_LEAST_CAUSED, _PENALTY = 0.1, 1.5
# The events are about molecules, and lack the words of clinics. These are model-labelled.
_GIVEN = {
    effects.UP: "higher greater more larger longer faster better superior rise raise gain improve "
    "improvement prolong extend boost accelerate elevation activator inducer agonist stimulator "
    "enhancer promoter cause produce lead result increment strengthen",
    effects.DOWN: "lower less fewer smaller shorter slower worse inferior fall drop decline slow "
    "shorten relieve alleviate ameliorate deficient deficiency null -/- knockout lack absence "
    "inhibitor suppressor repressor antagonist blocker protect prevention lessen delay mutant "
    "weaken minimize kill",
    effects.CHANGE: "differ difference change impact regulator modulator associate",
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


def _joined(text: str) -> str:
    return text.lower().replace("-", "")


def _claims(doc: Doc, model: EffectModel) -> Iterator[tuple[Claim, Sequence[str]]]:
    for statement in read_statements(doc, 0):
        for claim in find_claims(statement, model):
            yield claim, claim_features(claim, statement.span)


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


def fit_judge(examples: Sequence[Example]) -> np.ndarray:
    """Multinomial logistic regression. RETURNS: (N_FEATURES, n_verdicts)"""
    hashed = [effects.hash_claim(features) for features, _ in examples]
    used, columns = np.unique(np.concatenate(hashed), return_inverse=True)
    rows = np.repeat(np.arange(len(hashed)), list(map(len, hashed)))
    inputs = sparse.csr_array((np.ones(len(rows)), (rows, columns)))
    wanted = np.eye(len(effects.VERDICTS))[[verdict for _, verdict in examples]]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(inputs @ flat.reshape(len(used), -1), axis=1)
        gradient = (inputs.T @ (np.exp(logs) - wanted)).ravel() + _PENALTY * flat
        return -(logs * wanted).sum() + _PENALTY * flat @ flat / 2, gradient

    start = np.zeros(len(used) * wanted.shape[1])
    fitted = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
    weights = np.zeros((N_FEATURES, wanted.shape[1]), np.float32)
    weights[used] = fitted.x.reshape(len(used), -1)
    return weights


def train_effects(
    triggers: Iterable[MarkedText],
    papers: Iterable[tuple[MarkedText, Doc]],
    trials: Iterable[tuple[TrialResult, Doc]],
) -> EffectModel:
    """triggers: the texts that teach words' signs. The Docs hold the labeller's own frames."""
    model = EffectModel(learn_kinds(triggers), np.zeros(0))
    examples = [e for paper, doc in papers for e in event_examples(paper, doc, model)]
    examples += [e for result, doc in trials for e in trial_examples(result, doc, model)]
    return EffectModel(model.kinds, fit_judge(examples))
