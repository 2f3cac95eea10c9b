"""All that only `project.yml` runs: the steps that make the shipped weights, and the studies."""
