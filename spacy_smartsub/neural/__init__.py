"""Running encoders, and torch's modes."""
