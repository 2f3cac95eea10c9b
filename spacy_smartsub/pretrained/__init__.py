"""The shipped weights: what this project learned, as a difference to a public base encoder."""

from pathlib import Path

FOLDER = Path(__file__).parent / "weights"
BASE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DOMAINS = ("biomedical", "general")
# Adapters and a head for a larger encoder, roberta-base.
ACCURATE = FOLDER / "accurate"
# The values of the setting `pretrained`, and where their weights lie.
MODELS = {"biomedical": FOLDER, "general": FOLDER, "accurate": ACCURATE}
# The masked language model whose words suit a text.
LANGUAGE_MODEL = "distilbert/distilbert-base-uncased"
CANDIDATES = "candidates.safetensors"
# Other weights would give other results, so the hub is asked for these commits.
REVISIONS = {
    LANGUAGE_MODEL: "12040accade4e8a0f71eabdb258fecc2e7e948be",
    BASE_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
}
# What opens the name of a model that is not ours.
HUGGING_FACE, FUNCTION = "hf:", "py:"
