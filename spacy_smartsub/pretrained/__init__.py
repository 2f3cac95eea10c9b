"""The default weights: what this project learned, as a difference to a public base encoder."""

from pathlib import Path

FOLDER = Path(__file__).parent / "weights"
BASE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
DOMAINS = ("biomedical", "general")
CANDIDATES = "candidates.safetensors"
