"""What the `ambiguity` fixture gives a test."""

from collections.abc import Mapping
from typing import Any

from pytest_gates.core.config.declaring import override, parsers
from pytest_gates.core.config.tables import AmbiguityOptions
from pytest_gates.loop.ambiguity import AmbiguityResult, assess


class Ambiguity:
    """Asserts that a request is, or is not, clear enough to start from.

    Scores come as keywords or as a mapping. Other keywords are the keys of
    `[tool.gates.ambiguity]`.
    """

    def __init__(self, options: AmbiguityOptions) -> None:
        self._options = options

    def assert_ready(
        self, clarities: Mapping[str, float] | None = None, /, **keywords: Any
    ) -> AmbiguityResult:
        __tracebackhide__ = True
        result = self._assess({**(clarities or {}), **keywords})
        if not result.ready:
            raise AssertionError(result.explain())
        return result

    def assert_blocked(
        self, clarities: Mapping[str, float] | None = None, /, **keywords: Any
    ) -> AmbiguityResult:
        __tracebackhide__ = True
        result = self._assess({**(clarities or {}), **keywords})
        if result.ready:
            raise AssertionError(
                f"expected the request to be blocked, but it is {result.explain()}"
            )
        return result

    def _assess(self, keywords: dict[str, Any]) -> AmbiguityResult:
        settings = {
            name: keywords.pop(name)
            for name in list(keywords)
            if name.replace("_", "-") in parsers(self._options)
        }
        if "context" in keywords and keywords["context"] is None:
            del keywords["context"]
        # Only work on an existing system has a context to score.
        brownfield = keywords.pop("brownfield", "context" in keywords)
        return assess(keywords, brownfield, override(self._options, **settings))
