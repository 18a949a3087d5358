"""The tools that merged_pairs.py compares. Each takes a folder, and gives its findings."""

import io
import json
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from harness import jscpd_clones, python_peer

from pytest_gates.code.matching.components import Components
from pytest_gates.tools.originality import command as check_originality

_ARGUMENTS = [".", "--format=json", "--no-cache"]


class Span(NamedTuple):
    """The first and last line of a function, or of a place in a finding."""

    path: str
    first: int
    last: int


class Finding(NamedTuple):
    """`follows_syntax` is false for runs of tokens, which may start and end anywhere."""

    places: Sequence[Span]
    fails: bool
    follows_syntax: bool

    def places_in(self, function: Span) -> set[Span]:
        return {place for place in self.places if self.is_in(place, function)}

    def is_in(self, place: Span, function: Span) -> bool:
        if place.path != function.path:
            return False
        if self.follows_syntax:
            return function.first <= place.first and place.last <= function.last
        # A run of tokens often spills into the `def` line of the next function.
        shared_lines = min(place.last, function.last) - max(place.first, function.first) + 1
        return shared_lines >= min(2, place.last - place.first + 1)


def ours(config: str, folder: Path) -> list[Finding]:
    """Run `check-originality` in this process, which spares a start-up for every pair."""
    (folder / "gates.toml").write_text(config, "utf-8")
    printed = io.StringIO()
    with chdir(folder), redirect_stdout(printed), redirect_stderr(io.StringIO()):
        check_originality.main([*_ARGUMENTS, "--jobs=1"])
    (folder / "gates.toml").unlink()
    return _findings(printed.getvalue(), folder)


def another_version(command: Path, folder: Path) -> list[Finding]:
    """Run the `check-originality` of another installation, with no config."""
    done = subprocess.run([command, *_ARGUMENTS], cwd=folder, capture_output=True, env={})
    return _findings(done.stdout.decode(), folder)


def by_jscpd(work: Path, flags: str, folder: Path) -> list[Finding]:
    """jscpd lists a family as pairs. Those that share a place are joined, as our groups are."""
    families: Components[Span] = Components()
    for clone in jscpd_clones(work, folder, flags.split()):
        one, other = (Span(place["name"], place["start"], place["end"]) for place in clone)
        families.link(one, other)
    return [Finding(list(places), fails=False, follows_syntax=False) for places in families]


def by_codeclone(work: Path, sizes: tuple[int, int] | None, folder: Path) -> list[Finding]:
    """`sizes` are the fewest lines and statements, for its functions, blocks and segments alike."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(folder, Path(scratch, "project")))
        if sizes:
            keys = [
                f"{kind}min_loc = {sizes[0]}\n{kind}min_stmt = {sizes[1]}\n"
                for kind in ("", "block_", "segment_")
            ]
            (project / "pyproject.toml").write_text("[tool.codeclone]\n" + "".join(keys), "utf-8")
        command = [python_peer(work, "codeclone"), "--skip-metrics", "--json=report.json"]
        subprocess.run(command, cwd=project, capture_output=True, check=True)
        report = json.loads((project / "report.json").read_text("utf-8"))
    clones = report["findings"]["groups"]["clones"]
    findings = []
    for group in clones["functions"] + clones["blocks"] + clones["segments"]:
        places = [
            Span(place["relative_path"], place["start_line"], place["end_line"])
            for place in group["items"]
        ]
        findings.append(Finding(places, fails=False, follows_syntax=False))
    return findings


def _findings(printed: str, folder: Path) -> list[Finding]:
    report = json.loads(printed)
    if report["errors"]:
        print(f"Not checked, so counted as missed: {folder.name}: {report['errors']}")
    findings = []
    # Release 0.2 had three lists.
    for key in ("findings", "edited", "blocks"):
        for finding in report.get(key, ()):
            places = [
                Span(place["path"], place["line"], place["end_line"])
                for place in finding["functions"]
            ]
            findings.append(Finding(places, finding["status"] == "fail", follows_syntax=True))
    return findings
