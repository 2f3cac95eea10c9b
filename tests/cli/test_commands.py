import csv
import gc
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from helpers import SAMPLE, smartsub

TEXT = "Patients received aspirin at 75 mg for six weeks."
COMMAND = [sys.executable, "-m", "spacy_smartsub"]


@pytest.fixture
def quick(tiny_path):
    return ["--model", tiny_path, "--method", "delete", "--scope", "all"]


def test_the_heat_map_reads_without_colour():
    result = smartsub("explain", "Zinc blocks it.", "--all")
    assert (result.code, result.err) == (0, "") and "\x1b" not in result.out
    assert "block.01 (pasbio)" in result.out and "ARG0  Zinc" in result.out
    assert re.search(r"Impact: .*\w\(\+0\.\d\d", result.out) and "blocks -> " in result.out
    assert "+0.00" not in result.out


def test_auxiliaries_are_shown_only_on_request():
    text = "It was degraded."
    assert "be.03" not in smartsub("label", text).out
    assert "be.03" in smartsub("label", text, "--auxiliaries").out
    assert json.loads(smartsub("label", text, "-f", "jsonl").out)["frames"][0]["auxiliary"]


def test_help_needs_no_spacy_and_ctrl_c_at_start_up_is_quiet():
    verbose = [sys.executable, "-X", "importtime", shutil.which("smartsub")]
    shown = subprocess.run([*verbose, "explain", "--help"], capture_output=True, text=True)
    assert "--samples" in shown.stdout and not re.search(r"\| +(spacy|torch)$", shown.stderr, re.M)
    with subprocess.Popen(
        [*verbose, "label", "Hi."],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        next(line for line in process.stderr if "confection" in line)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read() and process.wait() != 0


def test_colour_in_a_terminal(quick, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLORTERM", "truecolor")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "48;2;" in smartsub("explain", TEXT, "--all", *quick).out


def test_json_lines_read_back_as_input(quick, tmp_path):
    first = smartsub("explain", "-i", SAMPLE / "dev.jsonl", "-o", tmp_path / "a.jsonl", *quick)
    again = smartsub("explain", "-i", tmp_path / "a.jsonl", "-f", "jsonl", *quick)
    assert first.code == again.code == 0
    for line, other in zip(
        (tmp_path / "a.jsonl").read_text().splitlines(), again.out.splitlines(), strict=True
    ):
        a, b = json.loads(line), json.loads(other)
        assert (
            a["format"] == 1
            and a.keys() == b.keys()
            and (a["id"], a["gold"]) == (b["id"], b["gold"])
        )
        assert [e["label"] for e in a["explanations"]] == [e["label"] for e in b["explanations"]]


def test_label_gives_frames_only(tiny_path):
    record = json.loads(smartsub("label", TEXT, "-m", tiny_path, "-f", "jsonl").out)
    assert "explanations" not in record and record["frames"][0]["sense"] == "receive.01"
    rows = list(
        csv.DictReader(io.StringIO(smartsub("label", TEXT, "-m", tiny_path, "-f", "csv").out))
    )
    assert [row["label"] for row in rows] == ["ARG0", "V", "ARG1", "DOSE", "ARGM-TMP"]


def test_dry_run_counts_variants(quick):
    out = smartsub("explain", TEXT, "--dry-run", *quick).out
    assert "variants: 11 at most" in out and "estimated time: 0:" in out


@pytest.mark.parametrize(
    ("text", "warns"),
    [
        ("Kẽm chặn kênh này.", True),
        ("锌阻断通道。", True),
        ("Hsp90β inhibits NF-κB in Sjögren's syndrome.", False),
    ],
)
def test_other_languages_get_a_warning(tiny_path, text, warns):
    result = smartsub("label", text, "-m", tiny_path)
    assert result.code == 0 and ("for English" in result.err) == warns


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", "-i", "absent.txt"], "absent.txt: no such file"),
        (["explain", "x", "-i", SAMPLE], "not both"),
        (["explain", "x", "-m", "absent"], "No pipeline 'absent'"),
        (["explain", "x", "--method", "magic"], "Choose from smart"),
        (["explain", "x", "--target", "ner"], "can be: srl"),
        (["explain", "x", "--gpu-id", "99"], "--gpu-id 99"),
        (["explain", "x", "--workers", "1"], "needs --input"),
        (["convert", SAMPLE / "dev.jsonl", "out.docx"], "or use --to"),
        (["report", SAMPLE / "dev.jsonl"], "line 1: no 'explanations'"),
        (["candidates", SAMPLE], "where the table goes"),
    ],
)
def test_a_mistake_gets_one_message(arguments, message):
    result = smartsub(*arguments)
    assert (result.code, result.out, result.err.count("\n")) == (1, "", 1) and message in result.err


def test_a_failed_run_keeps_the_old_output_and_never_writes_over_its_input(quick, tmp_path):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text("\n{broken\n")
    output.write_text("old")
    assert "line 2: not JSON" in smartsub("explain", "-i", source, "-o", output, *quick).err
    assert "part of the input" in smartsub("explain", "-i", source, "-o", source, *quick).err
    assert "part of the input" in smartsub("convert", source, source).err
    assert output.read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_a_first_run_without_a_network(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path)}
    result = subprocess.run([*COMMAND, "label", "Hi."], env=offline, capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "network" in result.stderr


@pytest.mark.parametrize("interrupt", [True, False])
def test_a_closed_pipe_and_ctrl_c_end_quietly(tiny_path, tmp_path, interrupt):
    (tmp_path / "in.txt").write_text(f"{TEXT}\n\n" * 5000)
    command = [*COMMAND, "label", "-i", tmp_path / "in.txt", "-m", tiny_path, "-f", "jsonl"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert json.loads(process.stdout.readline())["text"] == TEXT
        if interrupt:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert process.stderr.read() == b"" and process.wait() != 0


def test_check_finds_overlaps_rare_roles_misalignment_and_leaks(tmp_path):
    arguments = [{"role": "A0", "start": 0, "end": 1}, {"role": "A1", "start": 0, "end": 2}]
    words = ["Cop", "per", "blocks", "yeast", "pumps"]
    record = {
        "text": "Copper blocks yeast pumps",
        "words": words,
        "gold": [{"start": 2, "end": 3, "arguments": arguments}],
    }
    for name in ("train", "test"):
        (tmp_path / f"{name}.jsonl").write_text(json.dumps(record))
    result = smartsub("check", tmp_path / "train.jsonl", tmp_path / "test.jsonl")
    assert result.code == 1
    for line in (
        "| frames | 1 | 1 |",
        "ARG0: 1",
        "'Cop' overlaps",
        "misaligned",
        "resembles document 1",
    ):
        assert line in result.out


def test_a_model_that_fails_to_load_leaves_the_collector_running():
    assert smartsub("label", "It rains.", "--model", "no-such-model").code == 1
    assert gc.isenabled() and not gc.get_freeze_count()
