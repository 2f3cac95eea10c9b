"""Measuring a model's accuracy, and the faithfulness of its explanations."""
