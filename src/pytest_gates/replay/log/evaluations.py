"""The epochs of inspect_ai and the trials of tau2-bench, as tau-bench would have written them."""

import math
from contextlib import suppress
from typing import Any

from pytest_gates.core.words import shorten
from pytest_gates.loop.traces.formats import inspect_ai, tau2
from pytest_gates.loop.traces.items import Item, as_item, item_at

# As inspect_ai's own `value_to_float` has them.
_GRADES = {"c": 1, "i": 0, "p": 0.5, "n": 0, "yes": 1, "true": 1, "no": 0, "false": 0}


class Evaluations:
    """One file's results. An archive gives its header first, and then each sample on its own."""

    def __init__(self) -> None:
        self.lacks_samples = False
        self._planned = 0
        self._scorer: str | None = None

    def replays_in(self, value: Any) -> Any:
        """A result for each replay. A value that is not from one of these tools stays as it is."""
        item = as_item(value)
        if item is None or "episode" in item or "reward" in item:
            return value
        if tau2.is_tau2(item):
            return list(map(_trial, tau2.simulations_of(item)))
        if inspect_ai.is_log(item):
            self._planned = _planned(item)
        elif not inspect_ai.is_sample(item):
            return value
        samples = inspect_ai.samples_of(item)
        self.lacks_samples = not samples
        return list(map(self._epoch, samples))

    def _epoch(self, sample: Item) -> Item:
        name, epoch = sample.get("id"), sample.get("epoch")
        replay = {"replay": epoch, "planned": self._planned}
        scores = sample.get("scores")
        if not (isinstance(scores, dict) and scores):
            if sample.get("error"):
                return {**replay, "episode": name, "error": "SampleError"}
            raise ValueError(f"sample {name}, epoch {epoch} has no score; run `inspect score`")
        # The first scorer gives the log's headline, and it judges every sample.
        self._scorer = self._scorer or next(iter(scores))
        value = (as_item(scores.get(self._scorer)) or {}).get("value")
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return {**replay, "episode": name, "action": None, "outcome": "abstained"}
        reward = _reward(value, f"sample {name}, epoch {epoch}")
        return {"planned": self._planned, "task_id": name, "trial": epoch, "reward": reward}


def _trial(simulation: Item) -> Item:
    task, trial = simulation.get("task_id"), simulation.get("trial")
    reward = item_at(simulation, "reward_info").get("reward")
    if reward is None:
        cause = simulation.get("termination_reason") or "no reward"
        return {"episode": task, "replay": trial, "error": cause}
    return {"task_id": task, "trial": trial, "reward": reward}


def _planned(log: Item) -> int:
    """How many replays a run that did not finish was to make, so that it cannot pass on a few."""
    if log.get("status") == "success":
        return 0
    dataset, epochs = item_at(log, "eval", "dataset"), item_at(log, "eval", "config").get("epochs")
    ids = dataset.get("sample_ids")
    samples = len(ids) if isinstance(ids, list) else dataset.get("samples")
    if not isinstance(samples, int):
        return 0
    return samples * (epochs if isinstance(epochs, int) else 1)


def _reward(score: Any, sample: str) -> float:
    with suppress(ValueError, TypeError):
        reward = float(_GRADES.get(str(score).lower(), score))
        if 0 <= reward <= 1:
            return reward
    raise ValueError(
        f"{sample} has the score {shorten(repr(score))}, which is neither right nor wrong; "
        "expected C, I, P, N, true, false or a number from 0 to 1"
    )
