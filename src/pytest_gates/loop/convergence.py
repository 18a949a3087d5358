"""Recording a loop's generations, and asserting that it converged without a regression."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pytest_gates.core.config.declaring import override
from pytest_gates.core.config.tables import ConvergenceOptions
from pytest_gates.core.errors import GatesError
from pytest_gates.core.words import count, printable, shorten, table
from pytest_gates.loop.generations import (
    HAS_RESULT,
    HEADINGS,
    Action,
    Criteria,
    Generation,
    generation_row,
    next_action,
    similarity_of,
    why_not_converged,
)
from pytest_gates.loop.outputs import is_nothing, scalars_in
from pytest_gates.loop.schemas.delta import compute_delta, fields_by_name, is_instance
from pytest_gates.loop.schemas.fields import OntologyField
from pytest_gates.loop.schemas.json_schema import is_json_schema
from pytest_gates.loop.snapshots import Similarity, Snapshot

_MAX_ROWS = 40


@dataclass(frozen=True)
class Regression:
    """A criterion that passed in an earlier generation, and then did not."""

    criterion: str
    last_passed: int
    failing_for: int


class ConvergenceTracker:
    """Follows a loop's generations. `settings` are the keys of `[tool.gates.convergence]`."""

    def __init__(self, **settings: Any) -> None:
        self._options = override(ConvergenceOptions(), **settings)
        self._threshold = self._options.threshold
        self._history: list[Generation] = []
        # The current generation and its ancestors, oldest first.
        self._lineage: list[Generation] = []
        # What the test has not asked about since the last generation.
        self._is_end_unread = self._are_regressions_unread = False

    @property
    def history(self) -> tuple[Generation, ...]:
        """Every generation, also those that a rewind left behind."""
        return tuple(self._history)

    @property
    def regressions(self) -> tuple[Regression, ...]:
        """Each time that a criterion passed, and then failed or was no longer reported."""
        self._are_regressions_unread = False
        found = []
        for position, generation in enumerate(self._lineage, 1):
            for name in filter(generation.criteria.get, generation.criteria):
                later = [one.criteria.get(name) for one in self._lineage[position:]]
                if lapse := [*later, True].index(True):
                    found.append(Regression(name, generation.number, lapse))
        return tuple(found)

    def record(self, fields: Any, criteria: Criteria | None = None, **settings: Any) -> Action:
        """Add a generation's schema, and say what the loop should do next.

        Instances of a model, and dicts of values, are also compared by their content.
        """
        schema = tuple(fields_by_name(fields).values())
        snapshot = _content_of(fields)
        is_empty = is_nothing(snapshot.value) if snapshot else not schema
        return self._add(schema, snapshot, criteria, settings, is_empty=is_empty)

    def record_value(
        self,
        value: Any,
        criteria: Criteria | None = None,
        *,
        similarity: Similarity | None = None,
        **settings: Any,
    ) -> Action:
        """Add a generation whose state is text or a value, and say what the loop should do next.

        `similarity(old, new)` replaces the built-in measure, and returns a number from 0 to 1.
        """
        snapshot = Snapshot(value, similarity)
        return self._add((), snapshot, criteria, settings, is_empty=is_nothing(value))

    def rewind(self, to: int) -> None:
        """Go on from generation `to`. Later ones stay in the history, and count toward the cap."""
        if type(to) is not int or not 1 <= to <= len(self._history):
            raise GatesError(
                f"cannot rewind to {to!r}: the generations are 1 to {len(self._history)}"
            )

        self._lineage = [self._history[to - 1]]
        while parent := self._lineage[0].parent:
            self._lineage.insert(0, self._history[parent - 1])

    def assert_converged(self, within: int | None = None) -> None:
        """Assert that the loop stands converged, since generation `within` at the latest."""
        __tracebackhide__ = True
        self._is_end_unread = False
        since = None
        for generation in reversed(self._lineage):
            if generation.action is not Action.CONVERGED:
                break
            since = generation.number
        if since is None:
            reasons = why_not_converged(self._lineage, self._threshold)
            raise AssertionError(self._failure(f"the loop has not converged: {reasons}"))
        if within is not None and since > within:
            headline = f"the loop converged at generation {since}, not within {within}"
            raise AssertionError(self._failure(headline))

    def assert_no_regression(self) -> None:
        __tracebackhide__ = True
        if not self._lineage:
            raise AssertionError("no generation was recorded")
        headlines = [
            f"regression: '{lost.criterion}' last passed in generation {lost.last_passed}, "
            f"and then did not for {count(lost.failing_for, 'generation')}"
            for lost in self.regressions
        ]
        if headlines:
            raise AssertionError(self._failure(*headlines))

    def explain(self) -> str:
        """The generations as a table, with what changed in each."""
        recent = self._history[-_MAX_ROWS:]
        rows = [generation_row(generation, self._history, self._threshold) for generation in recent]
        return "\n".join(table([HEADINGS, *rows]))

    def _assert_unread(self) -> None:
        """Fail for how the loop ended. To stop early, or to mend a regression, is no failure."""
        __tracebackhide__ = True
        for last in self._lineage[-1:]:
            has_failed = last.action in (Action.STAGNATED, Action.CAPPED)
            if self._is_end_unread and (has_failed or HAS_RESULT in last.criteria):
                self.assert_converged()
            if self._are_regressions_unread and not all(
                last.criteria.get(lost.criterion) for lost in self.regressions
            ):
                self.assert_no_regression()

    def _add(
        self,
        schema: tuple[OntologyField, ...],
        snapshot: Snapshot | None,
        criteria: Criteria | None,
        settings: Mapping[str, Any],
        *,
        is_empty: bool,
    ) -> Action:
        options = override(self._options, **settings)
        states = {name: _state(name, state) for name, state in (criteria or {}).items()}
        if is_empty:
            states[HAS_RESULT] = False
        self._is_end_unread = self._are_regressions_unread = True

        number = len(self._history) + 1
        draft = Generation(number, None, schema, states, None, Action.CONTINUE, None, snapshot)
        if self._lineage:
            parent = self._lineage[-1]
            if _comparison(parent) != _comparison(draft):
                raise GatesError(
                    f"generation {number} is {_comparison(draft)}, and generation "
                    f"{parent.number} is {_comparison(parent)}; record them all in one way"
                )

            # A loop cannot converge by ceasing to report what fails.
            carried_over = dict.fromkeys(parent.not_passing)
            carried_over.pop(HAS_RESULT, None)
            draft = replace(
                draft,
                parent=parent.number,
                criteria=carried_over | states,
                delta=compute_delta(parent.fields, schema),
                similarity=similarity_of(parent, draft),
            )

        generation = replace(draft, action=next_action([*self._lineage, draft], options))
        self._threshold = options.threshold
        self._history.append(generation)
        self._lineage.append(generation)
        return generation.action

    def _failure(self, *headlines: str) -> str:
        return "\n".join([*map(printable, headlines), self.explain()])


def _comparison(generation: Generation) -> str:
    """In which way a generation was recorded."""
    if generation.fields or generation._snapshot is None:
        return "a schema"
    return "a value with a similarity" if generation._snapshot.similarity else "a value"


def _content_of(fields: Any) -> Snapshot | None:
    """The values that an instance or a dict holds. A schema has none: it only names types."""
    is_dict = isinstance(fields, Mapping) and not is_json_schema(fields)
    if not (is_dict or is_instance(fields)):
        return None
    try:
        snapshot = Snapshot(fields)
    except GatesError:  # It holds itself, as a tree with parent links does.
        return Snapshot(repr(fields))
    names_types = all(isinstance(part, str) and part for part in scalars_in(snapshot.value))
    return None if is_dict and names_types else snapshot


def _state(name: str, state: object) -> bool | None:
    if state is None:
        return None
    # By equality, so that 1, 0 and numpy's booleans count.
    if not isinstance(state, str) and state in (True, False):
        return bool(state)
    raise GatesError(
        f"the criterion '{name}' is {shorten(repr(state))}: expected True, False or None"
    )
