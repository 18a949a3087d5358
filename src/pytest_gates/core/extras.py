"""Packages that only an extra installs."""

from importlib.util import find_spec

from pytest_gates.core.errors import GatesError

# The package and the extra of each module.
_SOURCES = {
    "any_llm": ("any-llm-sdk", "llm"),
    "matplotlib": ("matplotlib", "analysis"),
    "mcp": ("mcp", "mcp"),
    "pygls": ("pygls", "lsp"),
    "sklearn": ("scikit-learn", "analysis"),
}


def require_extra(module: str, purpose: str) -> None:
    """Stop with how to install `module`, if it is missing."""
    if find_spec(module) is None:
        package, extra = _SOURCES[module]
        raise GatesError(
            f"{purpose} needs {package}, from the {extra} extra: "
            f'pip install "path/to/pytest-gates[{extra}]", or pip install {package}'
        )
