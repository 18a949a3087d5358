"""Adding an entry, and a skeleton that fails its contract until it is filled in."""

import json
from pathlib import Path

from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.yaml_edit import YamlEditor
from pytest_gates.core.documents.yaml_reader import indented_with_spaces, parse_yaml
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import TextFile, read_text
from pytest_gates.core.files.writing import locked, write_file
from pytest_gates.registry.entry import EXTENSION_ID, EXTENSION_RULE
from pytest_gates.registry.hooks import collect_offers
from pytest_gates.registry.loading import VERSION, read_registry

_SKELETON = '''\
def {gate_id}(text: str) -> bool:
    """Return a bool, or a pytest_gates.registry.GateResult(fired, confidence, evidence)."""
    raise NotImplementedError("write this gate")
'''


def add_gate(path: Path, label: str, gate_id: str, plugins: list[object]) -> list[str]:
    """Add a gate to the registry file at `path`, and return the lines to tell the user."""
    is_offered = gate_id in collect_offers(plugins)
    if not (is_offered or EXTENSION_ID.fullmatch(gate_id)):
        raise GatesError(f"{gate_id!r} is no standard id, and {EXTENSION_RULE}")
    module = f"detectors/{gate_id}.py"
    entry: dict[str, object] = {"gate_id": gate_id} if is_offered else _new_entry(gate_id, module)

    with locked(path, label):
        saved = TextFile()
        if path.exists():
            if gate_id in read_registry(path, label, plugins):
                raise GatesError(Problem(f"already has {gate_id}", label))
            saved = read_text(path, label)
        text = _with_entry(saved, label, entry)
        module_path = path.parent / module
        if not is_offered and not module_path.exists():
            write_file(module_path, _SKELETON.format(gate_id=gate_id).encode(), module)
        write_file(path, saved.encode(text), label)

    lines = [f"Added {gate_id} to {label}."]
    if not is_offered:
        lines.append(
            f"Fill in {module}, and 5 cases on each side. "
            f"Until then, `gates check {gate_id}` fails."
        )
    return lines


def _new_entry(gate_id: str, module: str) -> dict[str, object]:
    _prefix, *words = gate_id.split("_")
    return {
        "gate_id": gate_id,
        "display_name": " ".join(words).capitalize(),
        "description": "Say here when it fires.",
        "method": "rule",
        "implementation": f"{module}:{gate_id}",
        "version": "0.1.0",
        "recall_threshold": 0.9,
        "cases": {"positive": [], "negative": []},
    }


def _with_entry(saved: TextFile, label: str, entry: dict[str, object]) -> str:
    """The registry's text with `entry` as its last gate, in the file's own style."""
    text = indented_with_spaces(saved.text)
    root = parse_yaml(text, label)
    editor = YamlEditor(text, saved.newline, root)
    block = _block_lines(entry)
    flow = json.dumps(entry)

    sections = {} if root.is_null else {fold_key(key): node for key, node in root.value.items()}
    gates = sections.get("gates")
    if gates is None:
        lines = ["gates:", *(f"  {line}" for line in block)]
        if root.is_null:
            lines.insert(0, f"version: {VERSION}")
        editor.append_to_root(lines, f'"gates": [{flow}]')
    else:
        position = 0 if gates.is_null else len(gates.value)
        editor.insert(gates, position, block, flow)

    edited = editor.result()
    parse_yaml(edited, label)  # Raises before an edit that broke the file is saved.
    return edited


def _block_lines(entry: dict[str, object]) -> list[str]:
    """Spell an entry as an item of a YAML block list."""
    lines = [f"{key}: {value}" for key, value in entry.items() if key != "cases"]
    if "cases" in entry:
        lines += ["cases:", "  positive: []", "  negative: []"]
    first, *rest = lines
    return [f"- {first}", *(f"  {line}" for line in rest)]
