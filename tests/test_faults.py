"""Kills and races between real processes. The next run must be right, with no process left."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pytest
import yaml

from helpers import calls

psutil = pytest.importorskip("psutil")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals"),
]

SCRIPTS = Path(sys.executable).parent
SCAN = [SCRIPTS / "check-originality", "--format=json", "--jobs=3"]
FAULTS = {
    "kill": lambda scan: scan.kill(),
    "kill a worker": lambda scan: scan.children()[0].kill(),
    "Ctrl-C": lambda scan: os.killpg(scan.pid, signal.SIGINT),
}


def start(command):
    return psutil.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
    )


def timed(command):
    """What a command prints, and the seconds that it takes."""
    began = time.monotonic()
    printed, _ = start(command).communicate()
    return printed, time.monotonic() - began


def others_in(folder):
    """The processes that work in a folder, besides this one."""
    return [
        process
        for process in psutil.process_iter(["cwd"])
        if process.info["cwd"] == str(folder) and process.pid != os.getpid()
    ]


def survivors(folder):
    """The processes that are still there after ten seconds in which to end."""
    deadline = time.monotonic() + 10
    while others_in(folder) and time.monotonic() < deadline:
        time.sleep(0.05)
    return others_in(folder)


def twenty_calls(name, prefix):
    return calls(name, 0, [f"{prefix}_{number}" for number in range(20)])


@pytest.fixture
def project(tree):
    """Enough source for three processes, with one copy in it."""
    for module in range(120):
        functions = [twenty_calls(f"f{number}", f"g{module}_{number}") for number in range(40)]
        tree.write({f"m{module}.py": "".join(functions)})
    return tree.write({"copy.py": twenty_calls("copy", "g1_1"), "gates.toml": "[originality]"})


@pytest.mark.parametrize("fault", FAULTS)
def test_a_scan_that_is_hit_at_a_random_moment(project, fault):
    right, seconds = timed([*SCAN, "--no-cache"])
    rng = Random(fault)
    hits = 0
    for _ in range(12):
        for stale in project.cache.glob("*.bin"):
            stale.unlink()
        scan = start(SCAN)
        time.sleep(seconds * rng.uniform(0.2, 1))
        with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError, IndexError):
            FAULTS[fault](scan)
            hits += 1
        printed, told = scan.communicate()
        assert b"Traceback" not in told
        assert printed == right or (fault != "kill a worker" and scan.returncode)
        assert survivors(project.root) == []
        assert timed(SCAN)[0] == right
    assert hits


def test_four_scans_share_one_cache(project):
    for turn in range(3):
        project.write({"edited.py": calls("edited", 20 + turn)})
        right = timed([*SCAN, "--no-cache"])[0]
        scans = [start(SCAN) for _ in range(4)]
        assert [scan.communicate()[0] for scan in scans] == [right] * 4


def test_an_allowlist_edit_that_is_killed_leaves_the_old_file_or_the_new(project):
    allow = [SCRIPTS / "gates", "allow", "copy", "m1.py::f1", "--reason=Meant."]
    timed(allow)
    old = "# Keep me.\nversion: 1\n"
    project.write({"allowlist.yaml": old})
    _, seconds = timed(allow)
    new = project.read("allowlist.yaml")
    assert new != old
    rng = Random(1)
    for _ in range(30):
        project.write({"allowlist.yaml": old})
        edit = start(allow)
        time.sleep(seconds * rng.uniform(0.6, 1.1))
        edit.kill()
        edit.communicate()
        assert project.read("allowlist.yaml") in (old, new)
    timed(allow)
    assert project.gates("check").code == 0


def test_ledger_writers_in_separate_processes_lose_nothing(tree):
    writers = [
        start([SCRIPTS / "gates", "ledger", "add", "goal", f"k{n}", "v", "--source=inference"])
        for n in range(10)
    ]
    assert [b"in force" in writer.communicate()[0] for writer in writers] == [True] * 10
    assert len(yaml.safe_load(tree.read("ledger.yaml"))["entries"]) == 10
