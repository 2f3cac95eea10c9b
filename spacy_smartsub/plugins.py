"""What another package needs to add a method or a kind of target. See docs/architecture.md."""

from .explainer.methods.method import Method
from .explainer.methods.perturbation import perturb
from .explainer.predictors.protocol import Case, Predictor, TargetKind, Track, in_words
from .explainer.predictors.variants import Variant, delete, mask, substitute
from .explainer.scoring.runner import Runner
from .explainer.scoring.scores import Scores
from .explainer.scoring.task import Task
from .text.bio import TagSet
from .text.sentences import get_sentences

__all__ = [
    "Case",
    "Method",
    "Predictor",
    "Runner",
    "Scores",
    "TagSet",
    "TargetKind",
    "Task",
    "Track",
    "Variant",
    "delete",
    "get_sentences",
    "in_words",
    "mask",
    "perturb",
    "substitute",
]
