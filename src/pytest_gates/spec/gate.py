"""The verdict on one spec file: its parts, wording and clarity, its credentials and its ledger."""

import os
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.loading import Config, load_config
from pytest_gates.core.documents.nodes import Node
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.exact import exact, figure, limit_figure
from pytest_gates.core.files.reading import is_markdown
from pytest_gates.core.masking import find_credentials, is_secret_field
from pytest_gates.core.verdict import Place, Remark, Verdict, unchecked
from pytest_gates.core.words import count, excerpt, shell_path, some
from pytest_gates.loop.ambiguity import Score, assess_scores, clarities
from pytest_gates.spec.ledger.decisions import open_ledger
from pytest_gates.spec.ledger.gate import credential_remark
from pytest_gates.spec.ledger.leaks import find_leaks
from pytest_gates.spec.open_points import OpenPoint, offsets_of
from pytest_gates.spec.scoring import HOW_TO_SCORE, read_pin
from pytest_gates.spec.spec_file import Spec, is_ledger, read_spec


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
    spec = read_spec(path, label)
    if is_ledger(spec):
        return open_ledger(path, label, options=config.spec).check()

    data: dict[str, Any] = {
        "file": label,
        "ambiguity": None,
        "score_from": None,
        "clarity": {},
        "criteria": [criterion.key for criterion in spec.criteria],
        "ledger": None,
    }
    remarks = [
        *_missing_parts(spec, config),
        *_wording_remarks(spec),
        *_clarity_remarks(spec, config, data),
        *_credential_remarks(spec),
    ]

    summary = "not scored"
    if origin := data["score_from"]:
        source = "pinned" if origin == "pin" else f"metadata.{origin}"
        summary = f"ambiguity {figure(data['ambiguity'], config.ambiguity.max)} ({source})"
    summary += f"; {count(len(spec.criteria), 'criterion', 'criteria')}"

    if spec.ledger:
        decisions = _judge_decisions(spec, spec.ledger, config)
        remarks += decisions.remarks
        summary += f"; {decisions.summary}"
        data["ledger"] = decisions.gate
    return Verdict(label, summary, tuple(remarks), {"specs": [data]})


def _missing_parts(spec: Spec, config: Config) -> Iterator[Remark]:
    # A request in prose has no set parts: the model judges whether it says enough.
    if config.ambiguity.model and is_markdown(spec._path) and spec._text.strip():
        return
    if not (spec.goal or "goal" in spec._kept_elsewhere):
        yield _failure(spec, "goal", "has no goal", at="goal")
    if not (spec.criteria or "criteria" in spec._kept_elsewhere):
        yield _failure(spec, "criteria", "has no acceptance criteria", at="acceptance_criteria")


def _clarity_remarks(spec: Spec, config: Config, data: dict[str, Any]) -> Iterator[Remark]:
    """Judge the best score that a spec has, and note it in `data`.

    That is a pin, else scores by dimension, else one overall score.
    """
    options = config.ambiguity
    scores, origin = read_pin(spec, options.model), "pin"
    if not (scores or config.spec.scorer or options.model):
        scores, origin = {name: Score(share) for name, share in spec.clarity.items()}, "clarity"

    if isinstance(scores, str):
        yield _failure(
            spec,
            "stale-score" if scores else "no-score",
            scores or "has no pinned score, and a model or scorer is configured",
            "Score it, and commit the pin:",
            command=("spec", "score", shell_path(spec._label)),
        )
    elif scores:
        result = assess_scores(scores, spec.brownfield, options)
        data.update(ambiguity=result.score, score_from=origin, clarity=clarities(scores))
        message = f"is {result._headline}"
        if result.blocking_dimensions:
            message += f", and {', '.join(result.blocking_dimensions)} is under its floor"
        if not result.ready:
            advice = result._advice
            yield _failure(spec, "ambiguity", message, advice, at=origin, detail=result._table)
    elif spec.ambiguity_score is not None:
        # One score has no dimensions, so only the limit applies and no floor.
        score, limit = spec.ambiguity_score, options.max
        data.update(ambiguity=score, score_from="ambiguity_score")
        if exact(score) > limit:
            message = f"ambiguity {figure(score, limit)} is over the limit of {limit_figure(limit)}"
            advice = "Clarify the goal, constraints and criteria, then score it again."
            yield _failure(spec, "ambiguity", message, advice, at="ambiguity_score")
    elif is_markdown(spec._path):
        message = f"is not scored, so it may be ambiguous; {HOW_TO_SCORE}"
        yield replace(_failure(spec, "not-scored", message), level="warn")
    else:
        advice = (
            "Add metadata.clarity or metadata.ambiguity_score, "
            "or configure a model and run `gates spec score`."
        )
        yield _failure(spec, "no-score", "has no ambiguity score", advice, at="metadata")


def _wording_remarks(spec: Spec) -> Iterator[Remark]:
    """One remark for each line and kind. Open markers and blanks fail, and vague words warn."""
    groups = defaultdict(list)
    for line, point in sorted(spec._open_points):
        groups[line, point.kind].append(excerpt(point.words, 60))

    for (line, kind), words in groups.items():
        first, *others = dict.fromkeys(words)
        message = f"has {OpenPoint(0, kind, first)}"
        if others:
            message += f", and {some(list(map(repr, others)))}"

        places = (Place(spec._label, line),)
        key = f"{spec._label} {kind} {first}"
        if kind == "vague":
            yield Remark("warn", kind, message, places, key=key)
        else:
            advice = ("Decide it, or put it in backticks if it is meant literally.",)
            yield Remark("fail", kind, message, places, advice=advice, key=key)


def _credential_remarks(spec: Spec) -> Iterator[Remark]:
    """A failure for each line that holds a credential, under any key or in a comment."""
    text = re.sub(r"\r\n?", "\n", spec._text)
    line_ends = offsets_of("\n", text)
    kind_by_line: dict[int, str] = {}
    seen = set()
    for kind, start, end in find_credentials(text):
        kind_by_line.setdefault(1 + bisect_left(line_ends, start), kind)
        seen.add(_identity(text[start:end]))

    # An escape can hide a credential in the text, so the parsed values are searched as well.
    for line, kind, secret in _parsed_credentials(spec._root):
        if _identity(secret) not in seen:
            kind_by_line.setdefault(line or 1, kind)

    for line, kind in sorted(kind_by_line.items()):
        yield credential_remark(Place(spec._label, line), kind)


def _parsed_credentials(node: Node, key: str = "") -> Iterator[tuple[int | None, str, str]]:
    """The line, kind and text of each credential under a node."""
    if isinstance(node.value, dict | list):
        children = node.value.items() if isinstance(node.value, dict) else enumerate(node.value)
        for name, child in children:
            yield from _parsed_credentials(child, str(name))
    elif isinstance(value := node.to_python(), str):
        for kind, start, end in find_credentials(value):
            yield node.line, kind, value[start:end]
        if is_secret_field(key, value):
            yield node.line, "a password", value


def _identity(secret: str) -> str:
    """Enough of a secret to know it again, with or without its quotes."""
    return "".join(filter(str.isalnum, secret))[:8]


def _judge_decisions(spec: Spec, name: str, config: Config) -> Verdict:
    """The verdict of the spec's ledger, with a warning for each observation that has leaked.

    The ledger's `name` is relative to the spec, or else to the project root.
    """
    path = spec._path.parent / name
    label = os.path.normpath(Path(spec._label).parent / name).replace(os.sep, "/")
    if not os.path.exists(path):
        path = config.root / name
        label = config.label(path)

    try:
        if not os.path.exists(path):
            message = f"its ledger {name} does not exist"
            raise GatesError(Problem(message, spec._label, spec._lines["ledger"]))
        ledger = open_ledger(path, label, options=config.spec)
    except GatesError as error:
        return replace(unchecked(name, error.problems), summary="its ledger cannot be read")

    verdict = ledger.check()
    return replace(verdict, remarks=(*verdict.remarks, *find_leaks(ledger.entries, spec, "warn")))


def _failure(
    spec: Spec, rule: str, message: str, *advice: str, at: str = "", **more: Any
) -> Remark:
    """A failure that is placed on the line of the key `at`, or else on the first."""
    place = Place(spec._label, spec._lines.get(at) or 1)
    key = f"{spec._label} {rule}"
    return Remark("fail", rule, message, (place,), advice=advice, key=key, **more)
