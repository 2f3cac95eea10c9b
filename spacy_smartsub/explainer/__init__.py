"""The explainer. Every `spacy.blank()` imports its settings, so this file stays empty."""
