"""A model's scores for one spec, pinned in a file beside it."""

import json
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields
from pytest_gates.core.documents.loading import load_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.files.writing import write_file
from pytest_gates.loop.ambiguity import BROWNFIELD
from pytest_gates.spec.scoring.prompt import PROMPT_REVISION, dimensions, spec_hash
from pytest_gates.spec.scoring.replies import Score
from pytest_gates.spec.spec_file import Spec

PIN_VERSION = 1
# No pattern for YAML or JSON files matches it.
SUFFIX = ".score"

_REQUIRED_KEYS = ("spec_hash", "prompt_revision", "scores")
_KEYS = ("version", *_REQUIRED_KEYS)


@dataclass(frozen=True)
class Pin:
    """The scores in a pin file. If they no longer count, there are none, and `stale` says why."""

    scores: dict[str, Score]
    stale: str = ""


def read_pin(spec: Spec) -> Pin | None:
    """The pin beside a spec, or None if it was never scored."""
    path, label = _pin_file(spec)
    if not path.exists():
        return None
    root = load_document(path, label)
    reader = Fields(label)
    reader.version(root, PIN_VERSION)
    top = reader.mapping(root, "a pinned score", _KEYS, required=_REQUIRED_KEYS)
    pinned_hash = reader.get(top, "spec_hash", values.text, "")
    revision = reader.get(top, "prompt_revision", values.whole(0), 0)
    reader.finish()

    if pinned_hash.lower() != spec_hash(spec):
        return Pin({}, stale="was edited after it was scored")
    if revision != PROMPT_REVISION:
        scored_with = f"was scored with revision {revision} of the prompt"
        return Pin({}, stale=f"{scored_with}, which is now at {PROMPT_REVISION}")

    nodes = reader.mapping(top["scores"], "scores", BROWNFIELD, required=dimensions(spec))
    scores = {name: _read_score(reader, node, name) for name, node in nodes.items()}
    reader.finish()
    return Pin(scores)


def write_pin(spec: Spec, scores: dict[str, Score]) -> None:
    """Save scores beside a spec, with what it takes to tell when they go stale."""
    document = {
        "version": PIN_VERSION,
        "spec_hash": spec_hash(spec),
        "prompt_revision": PROMPT_REVISION,
        "scores": {
            name: {"score": float(score.clarity), "reason": score.reason}
            for name, score in scores.items()
        },
    }
    text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    path, label = _pin_file(spec)
    write_file(path, text.encode(errors="replace"), label)


def _pin_file(spec: Spec) -> tuple[Path, str]:
    """The path of a spec's pin, and its name in messages."""
    return spec._path.with_name(spec._path.name + SUFFIX), spec._label + SUFFIX


def _read_score(reader: Fields, node: Node, dimension: str) -> Score:
    parts = reader.mapping(node, dimension, ("score", "reason"), required=("score",))
    clarity = reader.get(parts, "score", values.ratio, Fraction(0))
    return Score(clarity, reader.get(parts, "reason", str, ""))
