"""Reading a spec as Ouroboros users keep it.

Other keys are ignored, and nothing in a spec is ever run.
"""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from pytest_gates.core.documents import values
from pytest_gates.core.documents.fields import Fields, fold_key
from pytest_gates.core.documents.loading import parse_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.files.reading import is_markdown, read_text
from pytest_gates.core.verdict import Place, Remark
from pytest_gates.core.words import quoted, suggest
from pytest_gates.loop.ambiguity import BROWNFIELD, GREENFIELD
from pytest_gates.loop.schemas.fields import OntologyField
from pytest_gates.spec.criteria import Criterion
from pytest_gates.spec.wording import Located, locate_in_scalar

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


@dataclass(frozen=True)
class Spec:
    """What a spec file says.

    `clarity` is empty, and `ambiguity_score` and `ledger` are None, where the metadata has none.
    """

    goal: str
    constraints: tuple[str, ...]
    criteria: tuple[Criterion, ...]
    fields: tuple[OntologyField, ...]
    brownfield: bool
    clarity: Mapping[str, float]
    ambiguity_score: float | None
    ledger: str | None
    # Where it was read from. These serve the whole package, and are no part of the public type.
    _path: Path = field(repr=False, compare=False)
    _label: str = field(repr=False, compare=False)
    _root: Node = field(repr=False, compare=False)
    _lines: Mapping[str, int | None] = field(repr=False, compare=False)
    _open_points: tuple[Located, ...] = field(default=(), repr=False, compare=False)
    # Which of "goal" and "criteria" its format keeps in another file.
    _kept_elsewhere: tuple[str, ...] = field(default=(), repr=False, compare=False)


def load_spec(path: str | os.PathLike[str]) -> Spec:
    """Read a spec from a YAML, JSON or Markdown file."""
    label = os.fspath(path)
    text = read_text(path, label).text
    if is_markdown(label):
        # The Markdown library is slow to import, and most specs do without it.
        from pytest_gates.spec.markdown.reading import read_markdown_spec

        return read_markdown_spec(text, Path(path), label)
    return read_spec(parse_document(text, label), text, Path(path), label)


def read_spec(root: Node, source: str, path: Path, label: str) -> Spec:
    """Read a spec from a document parsed from `source`, and report all of its problems together."""
    reader = _SpecReader(label, source)
    top = reader.known(root, "a spec", _KEYS)
    metadata = reader.known(top.get("metadata"), "metadata", _METADATA_KEYS)
    brownfield = reader.is_brownfield(top.get("brownfield_context"))
    spec = Spec(
        ambiguity_score=reader.get(metadata, "ambiguity_score", values.share, None),
        goal=reader.sentence(top.get("goal"), "goal"),
        constraints=reader.constraints(top.get("constraints")),
        criteria=reader.criteria(top.get("acceptance_criteria")),
        fields=reader.ontology(top.get("ontology_schema")),
        brownfield=brownfield,
        clarity=reader.clarity(metadata.get("clarity"), brownfield),
        ledger=reader.get(metadata, "ledger", values.path, None),
        _path=path,
        _label=label,
        _root=root,
        _lines={name: node.key_line for name, node in (top | metadata).items()},
        _open_points=tuple(reader.open_points),
    )
    reader.finish()
    return spec


def failure(
    spec: Spec,
    rule: str,
    message: str,
    *,
    at: str = "",
    detail: Sequence[str] = (),
    advice: Sequence[str] = (),
) -> Remark:
    """A failure of a spec, placed on the line of its key `at`, or else on the first."""
    place = Place(spec._label, spec._lines.get(at) or 1)
    key = f"{spec._label} {rule}"
    return Remark("fail", rule, message, (place,), tuple(detail), tuple(advice), key)


def dimension_name(key: str) -> str | None:
    """The dimension that a key names, such as `Success Criteria Clarity` or `goal_score`."""
    name = fold_key(key).removesuffix("score").removesuffix("clarity")
    return name if name in BROWNFIELD else _DIMENSION_ALIASES.get(name)


class _SpecReader(Fields):
    """Reads the parts of a spec. Each method takes a node, or None for a part that is absent."""

    def __init__(self, label: str, source: str) -> None:
        super().__init__(label)
        self.open_points: list[Located] = []
        self._source = source

    def known(self, node: Node | None, what: str, keys: Sequence[str]) -> dict[str, Node]:
        """The children of a mapping that are among `keys`."""
        return self.mapping(node or Node(None), what, keys, ignore_others=True)

    def is_brownfield(self, node: Node | None) -> bool:
        context = self.known(node, "brownfield_context", ["project_type"])
        project_types = values.choice("greenfield", "brownfield")
        return self.get(context, "project_type", project_types, "") == "brownfield"

    def sentence(self, node: Node | None, what: str) -> str:
        """Text in which `false` or `0` is a blank left by a template."""
        if node and isinstance(node.to_python(), int | float):
            return ""
        return self.prose(node, what)

    def prose(self, node: Node | None, what: str) -> str:
        """Text that is written for people, and whose open points are noted."""
        text = self.text(node, what)
        if node:
            self.open_points += locate_in_scalar(text, node, self._source)
        return text

    def constraints(self, node: Node | None) -> tuple[str, ...]:
        return tuple(filter(None, [self.prose(item, "a constraint") for item in _listed(node)]))

    def texts(self, node: Node | None, what: str) -> tuple[str, ...]:
        """The items of a list of texts, without the blank ones."""
        texts = [self.text(item, what) for item in _listed(node)]
        return tuple(text for text in texts if text)

    def text(self, node: Node | None, what: str) -> str:
        if node is None or node.is_null:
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

    def criteria(self, node: Node | None) -> tuple[Criterion, ...]:
        criteria = [self._criterion(item) for item in _listed(node)]
        return tuple(criterion for criterion in criteria if criterion)

    def ontology(self, node: Node | None) -> tuple[OntologyField, ...]:
        schema = self.known(node, "ontology_schema", ["fields"])
        by_name: dict[str, OntologyField] = {}
        for item in self.items(schema.get("fields"), "fields"):
            parts = self.known(item, "a field", _FIELD_KEYS)
            name = self.text(parts.get("name"), "name")
            type_name = _type_name(parts.get("field_type") or parts.get("type"))
            if not (name and type_name):
                self.complain(item.line, "a field needs 'name', and 'type' or 'field_type'")
            elif name in by_name:
                self.complain(item.line, f"the field name {quoted(name)} is repeated")
            description = self.prose(parts.get("description"), "description")
            by_name[name] = OntologyField(name, type_name, description)
        return tuple(by_name.values())

    def clarity(self, node: Node | None, brownfield: bool) -> dict[str, float]:
        if node is None or node.is_null:
            return {}
        if not isinstance(node.value, dict):
            message = "clarity must map goal, constraint and success to scores from 0 to 1"
            self.complain(node.line, message)
            return {}
        scores = self._scores(node.value)
        needed = BROWNFIELD if brownfield else GREENFIELD
        missing = [name for name in needed if name not in scores]
        if missing:
            message = f"clarity lacks {', '.join(missing)}"
            if brownfield:
                message += " (it is brownfield)"
            self.complain(node.key_line, message)
        return scores

    def _criterion(self, node: Node) -> Criterion | None:
        """A criterion written as a sentence or as a mapping. A blank sentence is none."""
        parts = self._criterion_parts(node)
        if not parts and _is_prose(node):
            sentence = self.sentence(node, "a criterion")
            return Criterion(sentence) if sentence else None

        description = self.prose(parts.get("description"), "description")
        if not description:
            self.complain(node.line, "a criterion needs 'description'")
        artifacts = parts.get("expected_artifacts")
        return Criterion(
            description,
            verify_command=self._command(parts.get("verify_command")) or None,
            output_assertion=self.text(parts.get("output_assertion"), "output_assertion") or None,
            expected_artifacts=self.texts(artifacts, "an artifact"),
            _artifacts_are_one_text=bool(artifacts and isinstance(artifacts.value, str)),
        )

    def _criterion_parts(self, node: Node) -> dict[str, Node]:
        if not isinstance(node.value, dict):
            return {}
        # Only in this spelling, since `Content: must be shown` is a sentence.
        aliased = [node.value[key] for key in _DESCRIPTION_ALIASES if key in node.value]
        parts = {"description": aliased[0]} if aliased else {}
        return parts | self.known(node, "a criterion", _CRITERION_KEYS)

    def _command(self, node: Node | None) -> str:
        """A command is code, so only a marker that stands for all of it leaves anything open."""
        command = self.text(node, "verify_command")
        if re.match(r"TODO\b|TBD\b|FIXME\b|\[NEEDS", command):
            self.prose(node, "verify_command")
        return command

    def _scores(self, children: dict[str, Node]) -> dict[str, float]:
        scores: dict[str, float] = {}
        for key, child in children.items():
            name = dimension_name(key)
            if name is None:
                message = f"{quoted(key)} in clarity is no dimension; {suggest(key, BROWNFIELD)}"
                self.complain(child.key_line, message)
            elif name in scores:
                self.complain(child.key_line, f"{quoted(key)} in clarity repeats {name}")
            else:
                scores[name] = float(self.parse(child, key, values.ratio, Fraction(0)))
        return scores


def _listed(node: Node | None) -> list[Node]:
    """The items of a list, in which a single item needs no dash."""
    if node is None or node.is_null:
        return []
    return node.value if isinstance(node.value, list) else [node]


def _type_name(node: Node | None) -> str:
    if node is None or node.value is None:
        return ""
    if isinstance(node.value, str):
        return node.value.strip()
    return str(node.to_python())


def _is_prose(node: Node) -> bool:
    """Whether a node is a sentence, and not a mapping with a key such as `descripton`."""
    if not isinstance(node.value, dict):
        return True
    if len(node.value) != 1:
        return False
    [key] = node.value
    return not re.fullmatch("[a-z_]+", key)
