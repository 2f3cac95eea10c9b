"""Training the models, stage by stage."""
