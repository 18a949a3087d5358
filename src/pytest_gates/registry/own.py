"""Our own gates as registry implementations. Each fires where the real gate fails."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pytest_gates.code.rules import Rules
from pytest_gates.code.run import check
from pytest_gates.code.scan.cache import Cache
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.loading import parse_config
from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.core.errors import GatesError
from pytest_gates.core.verdict import Verdict
from pytest_gates.loop import ConvergenceTracker, check_trace, score_ambiguity
from pytest_gates.registry.gates import GateResult
from pytest_gates.replay import EpisodeSpec, ReplayRunner
from pytest_gates.spec import check_spec

# Users' cases, thresholds and locks rest on these gates' answers, so those must not move when a
# project's defaults do.
_CODE_SETTINGS = """
stale = "fail"

[originality]
edited = "info"
blocks = "info"
small-lookalikes = "fail"
async-twins = "fail"

[complexity]
max = 10
slack = 0

[cognitive]
max = 15
slack = 0
"""


def originality(files: Mapping[str, str]) -> GateResult:
    """`files` maps each path of a project, `allowlist.yaml` included, to its text."""
    return _code_gate("originality", files)


def complexity(files: Mapping[str, str]) -> GateResult:
    return _code_gate("complexity", files)


def cognitive(files: Mapping[str, str]) -> GateResult:
    return _code_gate("cognitive", files)


def ambiguity(clarities: Mapping[str, float]) -> GateResult:
    result = score_ambiguity(clarities, brownfield="context" in clarities)
    return GateResult(not result.ready, 1.0, () if result.ready else (result.explain(),))


def convergence(generations: Sequence[Mapping[str, Any]]) -> GateResult:
    """Each generation has `fields`, and may have `criteria`."""
    tracker = ConvergenceTracker()
    for generation in generations:
        tracker.record(generation["fields"], generation.get("criteria"))
    try:
        tracker.assert_converged()
        tracker.assert_no_regression()
    except AssertionError as failure:
        return GateResult(True, evidence=(str(failure),))
    return GateResult(False)


def stagnation(trace: Any) -> GateResult:
    """`trace` is a list of messages or of steps."""
    return _result(check_trace(trace))


def replay(episodes: Sequence[Mapping[str, Any]]) -> GateResult:
    """Each episode has `expected`, and its replays' answers as `actions`. Both limits are 0.1."""
    specs = [
        EpisodeSpec(str(number), episode["actions"], episode["expected"])
        for number, episode in enumerate(episodes)
    ]
    k = max(len(episode["actions"]) for episode in episodes)
    report = ReplayRunner(k=k).run(lambda actions, seed: actions[seed], specs)
    return _result(report.check(max_error=0.1, max_disagreement=0.1))


def spec(data: Mapping[str, Any]) -> GateResult:
    """A spec's data. Its key `ledger` has the ledger's entries, which must fill the goal."""
    content = {key: value for key, value in data.items() if key != "ledger"}
    if "ledger" in data:
        content["metadata"] = {**data.get("metadata", {}), "ledger": "ledger.json"}
    files = {
        "spec.json": canonical(content),
        "ledger.json": canonical({"entries": data.get("ledger", [])}),
    }
    with _project(files) as root:
        return _result(check_spec(root / "spec.json", sections=["goal"]))


def _code_gate(gate: str, files: object) -> GateResult:
    with _project(files) as root:
        rules = Rules(parse_config(_CODE_SETTINGS, root / "gates.toml"))
        return _result(check(Tree(root), rules, Scanner(cache=Cache(None))).verdict(gate))


@contextmanager
def _project(files: object) -> Iterator[Path]:
    """A temporary folder that holds the files."""
    if not isinstance(files, Mapping):
        raise GatesError("expected a mapping from file names to their text")

    with TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        for name, text in files.items():
            path = (root / name).resolve()
            if not path.is_relative_to(root):
                raise GatesError(f"{name} is not a path inside the project")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8")
        yield root


def _result(verdict: Verdict) -> GateResult:
    if errors := [remark.message for remark in verdict.remarks if remark.level == "error"]:
        raise GatesError(*errors)
    failures = tuple(remark.message for remark in verdict.remarks if remark.is_failure)
    return GateResult(not verdict.passed, evidence=failures)
