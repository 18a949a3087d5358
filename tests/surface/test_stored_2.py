"""Files in the formats that came after the first release still open whole, or keep their keys."""

import json
import shutil
from pathlib import Path

import pytest

from pytest_gates.spec import load_spec
from pytest_gates.tools.hook.dialects import DIALECTS

STORED = Path(__file__).with_name("stored_2")
# The changelog says that these are now part of `findings`.
MERGED_LISTS = (".gates[].edited", ".gates[].blocks")
# The runs and the steps of each.
TRACES = {
    "atif.json": "2 runs stuck; 4 steps",
    "claude_code.jsonl": "1 run stuck; 3 steps",
    "codex.jsonl": "1 run stuck; 1 step",
    "codex_exec.jsonl": "1 run stuck; 1 step",
    "gemini_cli.json": "1 run stuck; 2 steps",
    "inspect_ai.json": "2 runs stuck; 5 steps",
    "jaeger.json": "1 run stuck; 1 step",
    "langchain.json": "1 run stuck; 3 steps",
    "mini_swe_agent.json": "1 run stuck; 1 step",
    "openhands.jsonl": "2 runs stuck; 2 steps",
    "otlp.json": "1 run stuck; 1 step",
    "pydantic_ai.json": "1 run stuck; 3 steps",
    "responses.jsonl": "1 run stuck; 3 steps",
    "tau2.json": "3 runs stuck; 4 steps",
    "zipkin.jsonl": "1 run stuck; 1 step",
}
REPORTS = {
    "check": "check",
    "find": "find total",
    "history": "history",
    "lineage": "spec lineage lineage/1.json lineage/2.json lineage/3.json",
    "review": "review --since=HEAD~1",
    "trace": "trace traces/responses.jsonl",
}


@pytest.fixture
def stored(tree):
    shutil.copytree(STORED, tree.root, dirs_exist_ok=True)
    return tree


def test_a_project_with_every_key_and_kind_of_entry_is_green(stored):
    outcome = stored.gates("check")
    assert outcome.code == 0, outcome.text
    assert "originality: passed: 2 allowed" in outcome.out
    assert "1 pattern covers 2 functions" in outcome.out
    assert "complexity: passed: 2 allowed" in outcome.out
    assert "cognitive: passed: 2 allowed" in outcome.out
    assert "traces/own.jsonl: passed" in outcome.out
    assert "6 entries" in stored.gates("log").out


def test_stored_slack_and_overrides_still_hold(stored):
    stored.edit("src/shop.py", "slot.is_empty", "slot.is_empty and slot.fits")
    stored.edit("src/legacy.py", "door.ajar", "door.ajar and door.oiled")
    assert stored.gates("check", "complexity").code == 0
    stored.edit("src/shop.py", "slot.fits", "slot.fits and slot.is_dry")
    assert stored.gates("check", "complexity").code == 1


def test_a_stored_markdown_spec_opens_whole(stored):
    spec = load_spec("specs/export.md")
    assert spec.goal == "Export the open tasks of the café as CSV."
    assert list(spec.constraints) == ["The export needs no network."]
    assert len(spec.criteria) == 2


@pytest.mark.parametrize("name", TRACES)
def test_a_stored_trace_keeps_its_runs_and_steps(tree, name):
    assert TRACES[name] in tree.gates("trace", STORED / "traces" / name).out


@pytest.mark.parametrize("agent", DIALECTS)
def test_installed_hooks_are_still_known_as_ours(tree, agent):
    name = DIALECTS[agent].settings_file
    installed = (STORED / "hooks" / f"{agent}.json").read_bytes()
    tree.write({name: installed, "gates.toml": "[originality]"})
    outcome = tree.gates("hook", "install", "--agent", agent, "--loops")
    assert "has the hooks already" in outcome.out
    assert tree.read(name).encode() == installed
    assert "removed the hooks" in tree.gates("hook", "uninstall", "--agent", agent).out
    assert not Path(name).exists() or "gates hook" not in tree.read(name)


@pytest.mark.parametrize("name", REPORTS)
def test_a_json_report_keeps_its_keys(stored, name):
    stored.commit()
    # A loosened limit and a new copy, so that the lists of each report hold something.
    stored.edit("gates.toml", "max = 4", "max = 5")
    stored.write({"src/bills.py": stored.read("src/shop.py").split("\n\n")[0]}).commit()
    report = stored.gates(*REPORTS[name].split(), "--format=json").json
    sample = json.loads(stored.read(f"reports/{name}.json"))
    assert report["version"] == sample["version"]
    kept = {key for key in keys_in(sample) if not key[0].startswith(MERGED_LISTS)}
    assert kept <= set(keys_in(report))


def keys_in(value, way=""):
    """The way to each value, such as `.hits[].id`, with its type."""
    if value is not None:
        yield way, "number" if type(value) in (int, float) else type(value).__name__
    if isinstance(value, dict):
        for key, child in value.items():
            yield from keys_in(child, f"{way}.{key}")
    elif isinstance(value, list):
        for child in value:
            yield from keys_in(child, f"{way}[]")
