"""An acceptance criterion, and an identity for it that ignores its position."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from pytest_gates.core.config.declaring import argument
from pytest_gates.core.documents import values

# Ouroboros drops an assertion that only says that the command succeeds.
_NO_ASSERTION = re.compile(
    r"exit\s*(?:code|status)?\s*0|returns?\s*0|success|succeeds|passe[ds]|ok exit|no errors?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Criterion:
    """One thing that must hold when the work is done, and how to verify it."""

    description: str
    verify_command: str | None = None
    expected_artifacts: tuple[str, ...] = ()
    output_assertion: str | None = None
    _artifacts_are_one_text: bool = field(default=False, repr=False, compare=False)

    @property
    def key(self) -> str:
        artifacts = self.expected_artifacts
        return criterion_key(
            self.description,
            verify_command=self.verify_command,
            expected_artifacts="".join(artifacts) if self._artifacts_are_one_text else artifacts,
            output_assertion=self.output_assertion,
        )


def criterion_key(
    description: str,
    *,
    verify_command: str | None = None,
    expected_artifacts: Iterable[str] = (),
    output_assertion: str | None = None,
) -> str:
    """Identify a criterion by its content, as Ouroboros does.

    Record results under this key, and reordering the criteria hides no regression.
    """
    if isinstance(expected_artifacts, str):
        expected_artifacts = re.split(r",\s+", _unless_blank(expected_artifacts) or "")
    if _NO_ASSERTION.fullmatch((output_assertion or "").strip()):
        output_assertion = None
    artifacts = [str(artifact).strip() for artifact in expected_artifacts or ()]
    parts = {
        "description": argument("description", description, values.text),
        "verify_command": _unless_blank(verify_command),
        "expected_artifacts": [artifact for artifact in artifacts if artifact],
        "output_assertion": _unless_blank(output_assertion),
    }
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    digest = sha256(text.encode(errors="surrogatepass")).hexdigest()
    return f"ac_{digest[:16]}"


def _unless_blank(text: str | None) -> str | None:
    """Ouroboros writes NONE for a part that is absent."""
    text = (text or "").strip()
    return None if text.upper() in ("", "NONE") else text
