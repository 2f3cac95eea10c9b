"""Corpus runs, with real worker processes."""

import json
import shutil
import subprocess
import sys
import time
from unittest import mock

import numpy as np
import psutil
import pytest
import spacy
from helpers import ROOT, SAMPLE, smartsub

from spacy_smartsub import SmartsubError
from spacy_smartsub.explainer.digest import digest_pipeline
from spacy_smartsub.jobs.shards import Shards

N_DOCUMENTS = 120


def records(folder):
    files = sorted(folder.glob("part-*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def wait_for_shards(process, folder, count):
    for _ in range(6000):
        if len(list(folder.glob("part-*"))) >= count:
            return
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.02)
    raise AssertionError("No shard came.")


def test_nothing_is_lost_or_doubled_when_a_worker_and_the_client_are_killed(tiny_path, tmp_path):
    texts = [json.loads(line)["text"] for line in (SAMPLE / "train.jsonl").read_text().splitlines()]
    lines = [json.dumps({"id": i, "text": texts[i % len(texts)]}) for i in range(N_DOCUMENTS)]
    (tmp_path / "good.jsonl").write_text("\n".join(lines))
    source, output = tmp_path / "in.jsonl", tmp_path / "out"
    source.write_text("\n".join([*lines[:7], "{broken", *lines[7:]]))
    options = ["--model", tiny_path, "--method", "delete", "--scope", "all"]
    arguments = [
        "explain",
        "-i",
        source,
        "-o",
        output,
        "--workers",
        "2",
        "--shard-size",
        "1",
        *options,
    ]
    command = [sys.executable, "-m", "spacy_smartsub", *arguments]

    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as client:
        try:
            wait_for_shards(client, output, 2)
            family = [psutil.Process(client.pid), *psutil.Process(client.pid).children()]
            workers = [p for p in family if "spawn_main" in " ".join(p.cmdline())]
            workers[0].kill()
            sockets = [c for p in (family[0], workers[1]) for c in p.net_connections()]
            assert {c.laddr.ip for c in sockets if c.status == "LISTEN"} == {"127.0.0.1"}
            wait_for_shards(client, output, len(list(output.glob("part-*"))) + 10)
        finally:
            client.kill()
    finished = {file: file.stat().st_mtime_ns for file in output.glob("part-*")}
    assert len(finished) < N_DOCUMENTS

    second = subprocess.run(command, capture_output=True, text=True)
    assert second.returncode == 3 and f"{len(finished)} were already done" in second.stderr
    assert all(file.stat().st_mtime_ns == stamp for file, stamp in finished.items())
    (error,) = map(json.loads, (output / "errors.jsonl").read_text().splitlines())
    assert error["where"].endswith("line 8") and "not JSON" in error["reason"]

    alone = smartsub(
        "explain", "-i", tmp_path / "good.jsonl", "-f", "jsonl", *options
    ).out.splitlines()
    for a, b in zip(records(output), map(json.loads, alone), strict=True):
        assert a["id"] == b["id"]
        for x, y in zip(a["explanations"], b["explanations"], strict=True):
            np.testing.assert_allclose(x["impact"], y["impact"], atol=1e-4)

    assert f"of {N_DOCUMENTS} documents" in smartsub("report", output).out
    assert smartsub(*arguments).code == 3
    assert "other settings" in smartsub(*arguments, "--seed", 1).err
    source.write_text(lines[0])
    assert "other input" in smartsub(*arguments).err


def test_joining_a_running_scheduler(tiny_path, tmp_path):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, threads_per_worker=2, **local) as cluster:
        options = ["-m", tiny_path, "--method", "delete", "--scope", "all", "--shard-size", 3]
        result = smartsub(
            "explain",
            "-i",
            SAMPLE / "dev.jsonl",
            "-o",
            tmp_path,
            "--scheduler",
            cluster.scheduler_address,
            *options,
        )
    assert result.code == 0 and [r["id"] for r in records(tmp_path)] == [
        f"s{i}" for i in range(33, 41)
    ]


def test_a_missing_library_stops_the_run_before_any_shard(tiny_path, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "lime.lime_text", None)
    options = ["-o", tmp_path / "out", "--workers", 1, "-m", tiny_path, "--method", "lime"]
    result = smartsub("explain", "-i", SAMPLE / "dev.jsonl", *options)
    assert result.code == 1 and "[peers]" in result.err and not (tmp_path / "out").exists()


def test_a_folder_in_use_or_with_other_files_is_refused(tmp_path):
    with Shards.open(tmp_path / "a", {}), pytest.raises(SmartsubError, match="another run"):
        Shards.open(tmp_path / "a", {}).__enter__()
    with pytest.raises(SmartsubError, match="other files"):
        Shards.open(tmp_path, {}).__enter__()


def test_a_run_that_is_not_whole_says_so(tiny_path, tmp_path):
    source, output = tmp_path / "a.txt", tmp_path / "out"
    source.write_text("Patients received aspirin.\n\n" * 2 + "x " * 2100)
    command = ["explain", "-i", source, "-o", output, "--workers", 1, "--shard-size", 1]
    command += ["-m", tiny_path, "--method", "delete"]
    assert smartsub(*command).code == 3
    assert "Left out characters 0 to" in (output / "errors.jsonl").read_text()
    shard = output / "part-0000001.jsonl"
    whole = shard.read_bytes()
    shard.write_bytes(b"")
    assert "part-0000001.jsonl: missing or cut short" in smartsub("report", output).err
    assert "Wrote 1 shards" in smartsub(*command).err and shard.read_bytes() == whole
    (output / ".finished").unlink()
    report = smartsub("report", output)
    assert "unfinished" in report.err and "unfinished" in report.out
    with mock.patch("spacy_smartsub.jobs.cluster.digest_package", return_value="newer"):
        assert "other package code" in smartsub(*command).err


def test_a_pipes_settings_are_part_of_a_runs_identity(tiny_path):
    nlp = spacy.load(tiny_path)
    pipe = nlp.add_pipe("spancat")
    before = digest_pipeline(nlp)
    pipe.cfg["threshold"] = 0.9
    assert digest_pipeline(nlp) != before


def test_a_shard_in_which_everything_failed_is_not_done(tmp_path):
    with Shards.open(tmp_path, {}) as shards:
        shards.write(0, None, [{"reason": "no device"}])
        assert not shards.is_done(0) and shards.collect_errors() == 1


def test_a_run_of_the_first_release_is_reported_on_and_not_resumed(tmp_path):
    shutil.copy(ROOT / "tests/fixtures/format1/explained.jsonl", tmp_path / "part-0000000.jsonl")
    (tmp_path / "manifest.json").write_text('{"format": 1}')
    assert "of 1 documents" in smartsub("report", tmp_path).out
    with pytest.raises(SmartsubError, match="still reads it"):
        Shards.open(tmp_path, {}).__enter__()
