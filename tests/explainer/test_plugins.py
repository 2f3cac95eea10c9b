import os
import subprocess
import sys
from dataclasses import fields

import pytest
import typer
from helpers import ROOT

from spacy_smartsub import registry
from spacy_smartsub.cli import app
from spacy_smartsub.explainer.scoring.engine import count_variants, score_tasks
from spacy_smartsub.explainer.settings import Settings

RUNNING = [name for name, method in registry.methods.get_all().items() if not method.reads]


def test_another_package_adds_a_method_and_a_target(tmp_path):
    folder = ROOT / "tests" / "plugin"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), str(folder.parent)])}
    command = [sys.executable, folder / "use.py", tmp_path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "settings",
    [
        *(Settings(name, samples=40 if name == "lime" else None) for name in RUNNING),
        Settings(backdrop=0.5),
    ],
    ids=lambda settings: settings.method,
)
def test_a_methods_stated_cost_bounds_its_calls(nlp, label, settings):
    explainer = nlp.get_pipe("smartsub_explainer")
    for text in ("Zinc blocks it.", "No cell that we saw divided."):
        runner = explainer.runner(settings)
        (task,) = explainer.tasks(label(text), runner)
        list(score_tasks([task], runner))
        assert 1 < runner.calls <= count_variants(task, runner)


@pytest.mark.parametrize("command", ["explain", "evaluate", "reproduce"])
def test_each_setting_has_its_flag_wherever_something_is_explained(command):
    flags = {flag for p in typer.main.get_command(app).commands[command].params for flag in p.opts}
    wanted = {f"--{s.name.replace('_', '-')}" for s in fields(Settings) if s.name != "method"}
    assert wanted <= flags
