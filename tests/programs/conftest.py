"""Tests of the built programs. MILLRACE_BUILD names the preset that they were built with."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = os.environ.get("MILLRACE_BUILD", "release")
BIN = ROOT / "build" / BUILD / "bin"

# Ways to run a job that must not change its answer.
MODES = [
    "-Dmillrace.threads=3",
    "-Dmillrace.memory=1m",
    "-Dmapreduce.input.fileinputformat.split.maxsize=37",
    "-Dmillrace.isolate.tasks=true",
]

release_only = pytest.mark.skipif(BUILD != "release", reason="needs the release build")
sanitize_only = pytest.mark.skipif(BUILD != "sanitize", reason="needs the sanitize build")


def run(*command, code=0, **options):
    result = subprocess.run([str(word) for word in command], capture_output=True, **options)
    assert result.returncode == code, result.stderr.decode(errors="replace")
    return result


def error_of(*command, code=1, **options):
    return run(*command, code=code, **options).stderr.decode(errors="replace")


def part(folder="out"):
    return Path(folder, "part-r-00000").read_bytes()


@pytest.fixture(autouse=True)
def sandbox(tmp_path, monkeypatch):
    """Each test runs in an empty folder whose name would break a careless glob."""
    folder = tmp_path / "work [1], {2}"
    folder.mkdir()
    (tmp_path / "tmp").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", f"{BIN}:{os.environ['PATH']}")
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)


@pytest.fixture
def outside_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("there is no outside data")
    return folder
