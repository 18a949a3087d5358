"""What the `originality` fixture gives a test."""

from functools import partial

from pytest_gates.code.api import PathLike, originality_of
from pytest_gates.core.checks import guarded
from pytest_gates.core.config.loading import Config
from pytest_gates.report.terminal import failure_text


class Originality:
    def __init__(self, config: Config) -> None:
        self._config = config

    def assert_original(
        self,
        *paths: PathLike,
        fail: float | None = None,
        warn: float | None = None,
        min_nodes: int | None = None,
    ) -> None:
        """Fail where the gate would. `paths` are relative to the project root."""
        __tracebackhide__ = True
        work = partial(
            originality_of, self._config, paths, fail=fail, warn=warn, min_nodes=min_nodes
        )
        verdict = guarded("originality", work)
        if not verdict.passed:
            raise AssertionError(failure_text(verdict))
