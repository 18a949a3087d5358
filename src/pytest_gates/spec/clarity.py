"""Judging how clear a spec is, by its pinned scores or else by those in its metadata."""

from dataclasses import dataclass, field, replace

from pytest_gates.core.config.loading import Config
from pytest_gates.core.config.tables import AmbiguityOptions
from pytest_gates.core.exact import exact, figure, limit_figure
from pytest_gates.core.files.reading import is_markdown
from pytest_gates.core.masking import mask
from pytest_gates.core.verdict import Remark
from pytest_gates.core.words import shell_path
from pytest_gates.loop.ambiguity import AmbiguityResult, assess
from pytest_gates.spec.scoring.pins import Pin, read_pin
from pytest_gates.spec.scoring.replies import clarities_of
from pytest_gates.spec.spec_file import Spec, failure


@dataclass(frozen=True)
class Clarity:
    """How clear a spec was found to be. Without a usable score, `ambiguity` is None."""

    summary: str
    remarks: tuple[Remark, ...]
    ambiguity: float | None = None
    score_from: str | None = None
    by_dimension: dict[str, float] = field(default_factory=dict)


def judge_clarity(spec: Spec, config: Config) -> Clarity:
    """Judge the best score that a spec has: a pin, scores by dimension, or one overall score."""
    pin = read_pin(spec)
    if pin and pin.stale:
        return _needs_scoring(spec, "stale-score", pin.stale)
    if pin:
        return _from_pin(spec, pin, config.ambiguity)
    if config.spec.scorer:
        return _needs_scoring(spec, "no-score", "has no pinned score, and a scorer is configured")
    if spec.clarity:
        return _from_dimensions(spec, config.ambiguity)
    if spec.ambiguity_score is not None:
        return _from_overall_score(spec, config.ambiguity)
    if is_markdown(spec._path):
        return Clarity("no score was used", ())
    advice = (
        "Add metadata.clarity or metadata.ambiguity_score, "
        "or configure a scorer and run `gates spec score`."
    )
    remark = failure(spec, "no-score", "has no ambiguity score", at="metadata", advice=[advice])
    return Clarity("no score", (remark,))


def _needs_scoring(spec: Spec, rule: str, message: str) -> Clarity:
    remark = failure(spec, rule, message, advice=["Score it, and commit the pin:"])
    return Clarity(
        "no score", (replace(remark, command=("spec", "score", shell_path(spec._label))),)
    )


def _from_pin(spec: Spec, pin: Pin, options: AmbiguityOptions) -> Clarity:
    clarities = clarities_of(pin.scores)
    result = assess(clarities, spec.brownfield, options)
    reasons = [
        f"{name}: {mask(score.reason)}" for name, score in pin.scores.items() if score.reason
    ]
    remarks = _unless_ready(spec, result, reasons)
    summary = f"ambiguity {figure(result.score, options.max)} (pinned)"
    return Clarity(summary, remarks, result.score, "pin", clarities)


def _from_dimensions(spec: Spec, options: AmbiguityOptions) -> Clarity:
    result = assess(spec.clarity, spec.brownfield, options)
    remarks = _unless_ready(spec, result, reasons=[], at="clarity")
    summary = f"ambiguity {figure(result.score, options.max)} (metadata.clarity)"
    return Clarity(summary, remarks, result.score, "clarity", dict(spec.clarity))


def _from_overall_score(spec: Spec, options: AmbiguityOptions) -> Clarity:
    score = spec.ambiguity_score or 0
    headline = f"ambiguity {figure(score, options.max)}"
    remarks = []
    if exact(score) > options.max:
        message = f"{headline} is over the limit of {limit_figure(options.max)}"
        advice = ["Clarify the goal, constraints and criteria, then score it again."]
        remarks.append(failure(spec, "ambiguity", message, at="ambiguity_score", advice=advice))
    summary = f"{headline} (metadata.ambiguity_score)"
    return Clarity(summary, tuple(remarks), score, "ambiguity_score")


def _unless_ready(
    spec: Spec, result: AmbiguityResult, reasons: list[str], at: str = ""
) -> tuple[Remark, ...]:
    """The failure of a spec that is too ambiguous, with the scorer's `reasons` as evidence."""
    if result.ready:
        return ()
    message = f"is {result._headline}"
    if result.blocking_dimensions:
        message += f", and {', '.join(result.blocking_dimensions)} is under its floor"
    detail = [*result._table, *reasons]
    advice = [result._advice]
    return (failure(spec, "ambiguity", message, at=at, detail=detail, advice=advice),)
