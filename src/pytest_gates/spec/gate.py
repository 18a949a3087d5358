"""The verdict on one spec file: its parts, wording and clarity, its credentials and its ledger."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.loading import Config, load_config
from pytest_gates.core.documents.fields import fold_key
from pytest_gates.core.documents.loading import parse_document
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.files.reading import is_markdown, read_text
from pytest_gates.core.verdict import Remark, Verdict, unchecked
from pytest_gates.core.words import count
from pytest_gates.spec.clarity import judge_clarity
from pytest_gates.spec.credentials import credential_lines, credential_remarks
from pytest_gates.spec.ledger.decisions import open_ledger
from pytest_gates.spec.ledger.leaks import find_leaks, passages_of
from pytest_gates.spec.spec_file import Spec, failure, read_spec
from pytest_gates.spec.wording import wording_remarks

_LEDGER_KEYS = {"entries", "sections"}
_SPEC_KEYS = {"goal", "acceptancecriteria", "metadata"}


def check_spec(path: str | os.PathLike[str], *, sections: Any = None, **settings: Any) -> Verdict:
    """Gate a spec file under the config of its project.

    `sections`, and the keys of `[tool.gates.ambiguity]`, override that config.
    """
    config = load_config(Path(os.path.abspath(path)).parent)
    config = replace(
        config,
        spec=override(config.spec, sections=sections),
        ambiguity=override(config.ambiguity, **settings),
    )
    return spec_verdict(Path(path), os.fspath(path), config)


def spec_verdict(path: Path, label: str, config: Config) -> Verdict:
    """Gate the spec or ledger at `path`. `label` is its name in messages."""
    text = read_text(path, label).text
    spec = spec_unless_ledger(text, path, label)
    if spec is None:
        return open_ledger(path, label, must_exist=True, options=config.spec).check()

    clarity = judge_clarity(spec, config)
    remarks = [
        *_missing_parts(spec),
        *wording_remarks(label, spec._open_points),
        *clarity.remarks,
        *credential_remarks(label, credential_lines(text, spec._root)),
    ]
    summaries = [clarity.summary, count(len(spec.criteria), "criterion", "criteria")]
    ledger_label = None
    if spec.ledger is not None:
        decisions = _judge_decisions(spec, spec.ledger, config)
        remarks += decisions.remarks
        summaries.append(decisions.summary)
        ledger_label = decisions.gate

    data = {
        "file": label,
        "ambiguity": clarity.ambiguity,
        "score_from": clarity.score_from,
        "clarity": clarity.by_dimension,
        "criteria": [criterion.key for criterion in spec.criteria],
        "ledger": ledger_label,
    }
    return Verdict(label, "; ".join(summaries), tuple(remarks), {"specs": [data]})


def spec_unless_ledger(text: str, path: Path, label: str) -> Spec | None:
    """The spec in a file's text, or None if the file is a ledger."""
    if is_markdown(path):
        # The Markdown library is slow to import, and most specs do without it.
        from pytest_gates.spec.markdown.reading import read_markdown_spec

        return read_markdown_spec(text, path, label)
    root = parse_document(text, label)
    return None if _is_ledger(root) else read_spec(root, text, path, label)


def _is_ledger(root: Node) -> bool:
    """Whether a document is a ledger, which a pattern for specs may well match too."""
    if not isinstance(root.value, dict):
        return False
    keys = {fold_key(key) for key in root.value}
    return bool(keys & _LEDGER_KEYS) and not keys & _SPEC_KEYS


def _missing_parts(spec: Spec) -> Iterator[Remark]:
    if not spec.goal and "goal" not in spec._kept_elsewhere:
        yield failure(spec, "goal", "has no goal", at="goal")
    if not spec.criteria and "criteria" not in spec._kept_elsewhere:
        yield failure(spec, "criteria", "has no acceptance criteria", at="acceptance_criteria")


def _judge_decisions(spec: Spec, ledger_name: str, config: Config) -> Verdict:
    """The verdict of the spec's ledger, with a warning for each observation that has leaked."""
    try:
        path, label = _find_ledger(spec, ledger_name, config)
        ledger = open_ledger(path, label, must_exist=True, options=config.spec)
    except GatesError as error:
        return replace(unchecked(ledger_name, error.problems), summary="its ledger cannot be read")
    verdict = ledger.check()
    leaks = find_leaks(ledger.entries, passages_of(spec), "warn")
    return replace(verdict, remarks=(*verdict.remarks, *leaks))


def _find_ledger(spec: Spec, name: str, config: Config) -> tuple[Path, str]:
    """The path and label of a ledger, named relative to the spec or else to the project root."""
    beside_spec = spec._path.parent / name
    if os.path.exists(beside_spec):
        label = os.path.normpath(Path(spec._label).parent / name)
        return beside_spec, label.replace(os.sep, "/")
    under_root = config.root / name
    if os.path.exists(under_root):
        return under_root, config.label(under_root)
    message = f"its ledger {name} does not exist"
    raise GatesError(Problem(message, spec._label, spec._lines["ledger"]))
