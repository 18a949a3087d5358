"""Reading a spec as Ouroboros users keep it.

Other keys are ignored, and nothing in a spec is ever run.
"""

import json
import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from hashlib import sha256
from pathlib import Path

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields, fold_key
from pytest_gates.core.documents.loading import parse_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.files.reading import is_markdown, read_text
from pytest_gates.core.words import quoted, suggest
from pytest_gates.loop.ambiguity import BROWNFIELD, GREENFIELD
from pytest_gates.loop.schemas.fields import OntologyField
from pytest_gates.spec.open_points import Located, find_open_points, offsets_of

_KEYS = (
    "goal",
    "constraints",
    "acceptance_criteria",
    "ontology_schema",
    "brownfield_context",
    "metadata",
)
_METADATA_KEYS = ("ambiguity_score", "clarity", "ledger")
_CRITERION_KEYS = ("description", "verify_command", "expected_artifacts", "output_assertion")
_DESCRIPTION_ALIASES = ("criterion", "content")
_FIELD_KEYS = ("name", "field_type", "type", "description")
_DIMENSION_ALIASES = {"constraints": "constraint", "successcriteria": "success"}
# Ouroboros drops an assertion that only says that the command succeeds.
_NO_ASSERTION = re.compile(
    r"exit\s*(?:code|status)?\s*0|returns?\s*0|success|succeeds|passe[ds]|ok exit|no errors?",
    re.IGNORECASE,
)
_ABSENT = Node(None)


@dataclass(frozen=True)
class Criterion:
    """One thing that must hold when the work is done, and how to verify it."""

    description: str
    verify_command: str | None = None
    expected_artifacts: tuple[str, ...] = ()
    output_assertion: str | None = None
    _artifacts_are_one_text: bool = field(default=False, repr=False, compare=False)

    @property
    def key(self) -> str:
        artifacts = self.expected_artifacts
        return criterion_key(
            self.description,
            verify_command=self.verify_command,
            expected_artifacts="".join(artifacts) if self._artifacts_are_one_text else artifacts,
            output_assertion=self.output_assertion,
        )


@dataclass(frozen=True, kw_only=True)
class Spec:
    """What a spec file says.

    `clarity` is empty, and `ambiguity_score` and `ledger` are None, where the metadata has none.
    """

    goal: str
    constraints: tuple[str, ...]
    criteria: tuple[Criterion, ...]
    fields: tuple[OntologyField, ...] = ()
    brownfield: bool = False
    clarity: Mapping[str, float] = field(default_factory=dict)
    ambiguity_score: float | None = None
    ledger: str | None = None
    # Where it was read from. These serve the whole package, and are no part of the public type.
    _path: Path = field(repr=False, compare=False)
    _label: str = field(repr=False, compare=False)
    _text: str = field(repr=False, compare=False)
    _root: Node = field(repr=False, compare=False)
    _lines: Mapping[str, int | None] = field(repr=False, compare=False)
    _open_points: list[Located] = field(repr=False, compare=False)
    # Which of "goal" and "criteria" its format keeps in another file.
    _kept_elsewhere: Sequence[str] = field(default=(), repr=False, compare=False)


def load_spec(path: str | os.PathLike[str]) -> Spec:
    """Read a spec from a YAML, JSON or Markdown file."""
    return read_spec(Path(path), os.fspath(path))


def read_spec(path: Path, label: str) -> Spec:
    """Read a spec, and report all of its problems together. `label` is its name in messages."""
    text = read_text(path, label).text
    if is_markdown(path):
        # The Markdown library is slow to import, and most specs do without it.
        from pytest_gates.spec.markdown import read_markdown_spec

        return read_markdown_spec(text, path, label)

    root = parse_document(text, label)
    reader = _SpecReader(label, text)
    top = reader.known(root, "a spec", _KEYS)
    metadata = reader.known(top["metadata"], "metadata", _METADATA_KEYS)
    context = reader.known(top["brownfield_context"], "brownfield_context", ["project_type"])
    project_type = reader.get(
        context, "project_type", values.choice("greenfield", "brownfield"), ""
    )
    brownfield = project_type == "brownfield"

    constraints = (reader.prose(item, "a constraint") for item in _listed(top["constraints"]))
    spec = Spec(
        ambiguity_score=reader.get(metadata, "ambiguity_score", values.share, None),
        goal=reader.sentence(top["goal"], "goal"),
        constraints=tuple(filter(None, constraints)),
        criteria=tuple(filter(None, map(reader.criterion, _listed(top["acceptance_criteria"])))),
        fields=reader.ontology(top["ontology_schema"]),
        brownfield=brownfield,
        clarity=reader.clarity(metadata["clarity"], brownfield),
        ledger=reader.get(metadata, "ledger", values.path, None),
        _path=path,
        _label=label,
        _text=text,
        _root=root,
        _lines={name: node.key_line for name, node in (top | metadata).items()},
        _open_points=reader.open_points,
    )
    reader.finish()
    return spec


def is_ledger(spec: Spec) -> bool:
    """Whether the file is in fact a ledger, which a pattern for specs may well match too."""
    keys = set(map(fold_key, spec._root.value or ()))
    has_entries = not keys.isdisjoint(("entries", "sections"))
    return has_entries and keys.isdisjoint(("goal", "acceptancecriteria", "metadata"))


def criterion_key(
    description: str,
    *,
    verify_command: str | None = None,
    expected_artifacts: Iterable[str] = (),
    output_assertion: str | None = None,
) -> str:
    """Identify a criterion by its content, as Ouroboros does.

    Record results under this key, and reordering the criteria hides no regression.
    """
    if isinstance(expected_artifacts, str):
        expected_artifacts = re.split(r",\s+", _unless_blank(expected_artifacts) or "")
    if _NO_ASSERTION.fullmatch((output_assertion or "").strip()):
        output_assertion = None
    artifacts = [str(artifact).strip() for artifact in expected_artifacts or ()]
    parts = {
        "description": argument("description", description, values.text),
        "verify_command": _unless_blank(verify_command),
        "expected_artifacts": [artifact for artifact in artifacts if artifact],
        "output_assertion": _unless_blank(output_assertion),
    }
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = sha256(text.encode(errors="surrogatepass")).hexdigest()
    return f"ac_{digest[:16]}"


def dimension_name(key: str) -> str | None:
    """The dimension that a key names, such as `Success Criteria Clarity` or `goal_score`."""
    name = fold_key(key).removesuffix("score").removesuffix("clarity")
    return name if name in BROWNFIELD else _DIMENSION_ALIASES.get(name)


class _SpecReader(Fields):
    """Reads the parts of a spec. A part that is absent is a null node."""

    def __init__(self, label: str, source: str) -> None:
        super().__init__(label)
        self.open_points: list[Located] = []
        self._source = source

    def known(self, node: Node, what: str, keys: Sequence[str]) -> dict[str, Node]:
        """The child of a mapping under each of `keys`."""
        return dict.fromkeys(keys, _ABSENT) | self.mapping(node, what, keys, ignore_others=True)

    def sentence(self, node: Node, what: str) -> str:
        """Text in which `false` or `0` is a blank left by a template."""
        return "" if isinstance(node.to_python(), int | float) else self.prose(node, what)

    def prose(self, node: Node, what: str) -> str:
        """Text that is written for people, and whose open points are noted."""
        text = self.text(node, what)
        typed = self._source[node.start : node.end]
        line_ends = offsets_of("\n", typed)
        # YAML folds lines, so the same occurrence of a point's first word is found as it was typed.
        as_typed = cache(
            lambda word: dict(zip(offsets_of(word, text), offsets_of(word, typed), strict=False))
        )
        for point in find_open_points(text):
            offset = as_typed(point.words.split()[0]).get(point.offset, 0)
            self.open_points.append(((node.line or 1) + bisect_left(line_ends, offset), point))
        return text

    def text(self, node: Node, what: str) -> str:
        """Any scalar as text, or an empty one after a complaint."""
        if node.is_null:
            return ""
        if not isinstance(node.value, dict | list):
            return str(node.as_prose.value).strip()
        if isinstance(node.value, dict) and len(node.value) == 1:
            # YAML reads an unquoted sentence with a colon as a mapping.
            [(start, rest)] = node.value.items()
            if not isinstance(rest.value, dict | list):
                return f"{start}: {self.text(rest, what)}".strip()
        self.complain(node.line, f"{what} must be text; put it in quotes")
        return ""

    def criterion(self, node: Node) -> Criterion | None:
        """A criterion written as a sentence or as a mapping. A blank sentence is none."""
        if _is_sentence(node):
            sentence = self.sentence(node, "a criterion")
            return Criterion(sentence) if sentence else None

        parts = self.known(node, "a criterion", _CRITERION_KEYS)
        aliased = [node.value[key] for key in _DESCRIPTION_ALIASES if key in node.value]
        if aliased and parts["description"] is _ABSENT:
            parts["description"] = aliased[0]
        description = self.prose(parts["description"], "description")
        if not description:
            self.complain(node.line, "a criterion needs 'description'")
        artifacts = [
            self.text(item, "an artifact") for item in _listed(parts["expected_artifacts"])
        ]
        return Criterion(
            description,
            verify_command=self.command(parts["verify_command"]),
            output_assertion=self.text(parts["output_assertion"], "output_assertion") or None,
            expected_artifacts=tuple(filter(None, artifacts)),
            _artifacts_are_one_text=isinstance(parts["expected_artifacts"].value, str),
        )

    def command(self, node: Node) -> str | None:
        """A command is code, so only a marker that stands for all of it leaves anything open."""
        command = self.text(node, "verify_command")
        if re.match(r"TODO\b|TBD\b|FIXME\b|\[NEEDS", command):
            self.prose(node, "verify_command")
        return command or None

    def ontology(self, node: Node) -> tuple[OntologyField, ...]:
        """The fields of `ontology_schema`, whose names must differ."""
        schema = self.known(node, "ontology_schema", ["fields"])
        by_name: dict[str, OntologyField] = {}
        for item in self.items(schema["fields"], "fields"):
            parts = self.known(item, "a field", _FIELD_KEYS)
            name = self.text(parts["name"], "name")
            type_name = _type_name(parts["field_type"]) or _type_name(parts["type"])
            if not (name and type_name):
                self.complain(item.line, "a field needs 'name', and 'type' or 'field_type'")
            elif name in by_name:
                self.complain(item.line, f"the field name {quoted(name)} is repeated")
            description = self.prose(parts["description"], "description")
            by_name[name] = OntologyField(name, type_name, description)
        return tuple(by_name.values())

    def clarity(self, node: Node, brownfield: bool) -> dict[str, float]:
        """The scores of `metadata.clarity`. If there are any, none may be missing."""
        if node.is_null:
            return {}
        if not isinstance(node.value, dict):
            message = "clarity must map goal, constraint and success to scores from 0 to 1"
            self.complain(node.line, message)
            return {}

        scores = {}
        for key, child in node.value.items():
            name = dimension_name(key)
            if name is None:
                message = f"{quoted(key)} in clarity is no dimension; {suggest(key, BROWNFIELD)}"
                self.complain(child.key_line, message)
            elif name in scores:
                self.complain(child.key_line, f"{quoted(key)} in clarity repeats {name}")
            else:
                scores[name] = self.parse(child, key, values.share, 0.0)

        missing = ", ".join(name for name in dimensions(brownfield) if name not in scores)
        if missing:
            cause = " (it is brownfield)" if brownfield else ""
            self.complain(node.key_line, f"clarity lacks {missing}{cause}")
        return scores


def dimensions(brownfield: bool) -> list[str]:
    """The dimensions on which a spec is scored."""
    return list(BROWNFIELD if brownfield else GREENFIELD)


def _listed(node: Node) -> list[Node]:
    """The items of a list, in which a single item needs no dash."""
    return node.value if isinstance(node.value, list) else [node]


def _type_name(node: Node) -> str:
    if isinstance(node.value, str):
        return node.value.strip()
    return "" if node.value is None else str(node.to_python())


def _is_sentence(node: Node) -> bool:
    """Whether a criterion is a sentence, such as `Content: is shown`, which YAML takes for a key.

    A key in lower case is no start of a sentence, even one that is misspelt.
    """
    if not isinstance(node.value, dict):
        return True
    if len(node.value) != 1:
        return False
    [key] = node.value
    is_known = fold_key(key) in map(fold_key, _CRITERION_KEYS)
    return not (is_known or re.fullmatch("[a-z_]+", key))


def _unless_blank(text: str | None) -> str | None:
    """Ouroboros writes NONE for a part that is absent."""
    text = (text or "").strip()
    return None if text.upper() in ("", "NONE") else text
