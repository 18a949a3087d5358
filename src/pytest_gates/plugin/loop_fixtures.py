"""What the `ambiguity` fixture gives a test."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pytest_gates.core.config.declaring import override, parsers
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import GatesError
from pytest_gates.loop.ambiguity import AmbiguityResult, assess, assess_scores
from pytest_gates.spec.scoring import score_request


class Ambiguity:
    """Asserts that a request is, or is not, clear enough to start from.

    Give its text for a model to score, or else scores, as keywords or as a mapping.
    Other keywords are the keys of `[tool.gates.ambiguity]`.
    """

    def __init__(self, config: Config) -> None:
        self._config = config

    def assert_ready(
        self, request: str | Mapping[str, float] | None = None, /, **keywords: Any
    ) -> AmbiguityResult:
        __tracebackhide__ = True
        result = self._assess(request, keywords)
        if not result.ready:
            raise AssertionError(result.explain())
        return result

    def assert_blocked(
        self, request: str | Mapping[str, float] | None = None, /, **keywords: Any
    ) -> AmbiguityResult:
        __tracebackhide__ = True
        result = self._assess(request, keywords)
        if result.ready:
            raise AssertionError(
                f"expected the request to be blocked, but it is {result.explain()}"
            )
        return result

    def _assess(self, request: Any, keywords: dict[str, Any]) -> AmbiguityResult:
        __tracebackhide__ = True
        if not isinstance(request, str):
            keywords = {**(request or {}), **keywords}
        settings = {
            name: keywords.pop(name)
            for name in list(keywords)
            if name.replace("_", "-") in parsers(self._config.ambiguity)
        }
        if "context" in keywords and keywords["context"] is None:
            del keywords["context"]
        # Only work on an existing system has a context to score.
        brownfield = keywords.pop("brownfield", "context" in keywords)
        options = override(self._config.ambiguity, **settings)
        if not isinstance(request, str):
            return assess(keywords, brownfield, options)
        if keywords:
            raise GatesError(f"a request's text takes settings only, not {', '.join(keywords)}")
        config = replace(self._config, ambiguity=options)
        scores = score_request(request, config, brownfield=brownfield)
        return assess_scores(scores, brownfield, options)
