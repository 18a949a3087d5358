"""Asking a user's model for a spec's scores."""

import os
from collections.abc import Callable
from inspect import isawaitable
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import SpecOptions
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.importing import describe
from pytest_gates.core.words import count, excerpt
from pytest_gates.spec.scoring.pins import write_pin
from pytest_gates.spec.scoring.prompt import build_prompt, dimensions
from pytest_gates.spec.scoring.replies import Score, clarities_of, parse_reply
from pytest_gates.spec.spec_file import Spec, load_spec

Scorer = Callable[[str], Any]

_CORRECTION = "\nYour last reply could not be used: {error}. Reply with the JSON object alone.\n"


def score_spec(
    path: str | os.PathLike[str], scorer: Scorer, *, attempts: int | None = None
) -> dict[str, float]:
    """Have a model score a spec, pin the scores beside the spec, and give them.

    `scorer` takes a prompt, and returns the reply.
    """
    spec = load_spec(path)
    options = override(SpecOptions(), attempts=attempts)
    return clarities_of(score_and_pin(spec, scorer, options.attempts))


def score_and_pin(spec: Spec, scorer: Scorer, attempts: int) -> dict[str, Score]:
    """Ask until a reply can be used, at most `attempts` times, and pin its scores."""
    prompt = build_prompt(spec)
    correction = ""
    cause = ""
    for _ in range(attempts):
        try:
            reply = _ask(scorer, prompt + correction)
        except (Exception, SystemExit) as error:
            cause = f"the scorer raised {excerpt(describe(error), 200)}"
            continue
        try:
            scores = parse_reply(reply, dimensions(spec))
        except (ValueError, RecursionError) as error:
            cause = f"{error}; it began: {excerpt(str(reply), 200)!r}"
            correction = _CORRECTION.format(error=error)
            continue
        write_pin(spec, scores)
        return scores
    tries = count(attempts, "attempt")
    message = f"could not be scored in {tries}, and nothing was pinned: {cause}"
    raise GatesError(Problem(message, spec._label))


def _ask(scorer: Scorer, prompt: str) -> Any:
    reply = scorer(prompt)
    if not isawaitable(reply):
        return reply
    # asyncio is slow to import, and only an async scorer needs it.
    from pytest_gates.core.awaiting import on_shared_loop

    return on_shared_loop(reply).result()
