"""One check for each spec file that the config names."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from pytest_gates.core.checks import Check, broken, guarded
from pytest_gates.core.config.loading import Config
from pytest_gates.core.errors import Problem
from pytest_gates.core.files.listing import listed_files, matching_files
from pytest_gates.core.files.reading import is_markdown
from pytest_gates.core.verdict import Place, Remark, Verdict
from pytest_gates.core.words import count

_SUFFIXES = (".yaml", ".yml", ".json")
_HOW_TO_GATE_MARKDOWN = 'Markdown is gated when `files` names it, as "specs/**/spec.md" does'


def spec_checks(config: Config) -> list[Check]:
    """The checks of a project's specs.

    A pattern that matches nothing is a check that fails, and the others still run.
    """
    paths, problems = spec_files(config)
    checks = []
    for path in paths:
        run = partial(check_file, path, config.label(path), config, is_first=path is paths[0])
        checks.append(Check("spec", path, ("spec",), run))
    if problems:
        checks.append(broken("spec", config.file or config.root, problems))
    return checks


def spec_files(config: Config) -> tuple[list[Path], tuple[Problem, ...]]:
    """The files that the config's patterns match, and a problem for each that matches none."""
    for_markdown = [pattern for pattern in config.spec.files if is_markdown(pattern)]
    others = [pattern for pattern in config.spec.files if not is_markdown(pattern)]
    no_match = "the spec pattern '{}' matches no "
    no_document = f"{no_match}YAML or JSON file; {_HOW_TO_GATE_MARKDOWN}"
    documents, problems = listed_files(config, others, _is_document, no_document)
    markdown, more_problems = listed_files(config, for_markdown, is_markdown, no_match + "file")
    return sorted({*documents, *markdown}), problems + more_problems


def check_file(path: Path, label: str, config: Config, *, is_first: bool = False) -> Verdict:
    """Gate one spec or ledger. What cannot be checked is a verdict too.

    The first of the configured files also names the Markdown that no pattern gates.
    """
    # Listing the checks, as pytest does on every run, must not pay for this import.
    from pytest_gates.spec.gate import spec_verdict

    verdict = guarded(label, partial(spec_verdict, path, label, config))
    unread = _markdown_passed_over(config) if is_first else []
    if not unread:
        return verdict

    message = "was passed over"
    if unread[1:]:
        message += f", with {count(len(unread) - 1, 'other Markdown file')}"
    message += f"; {_HOW_TO_GATE_MARKDOWN}"
    notice = Remark("warn", "passed-over", message, (Place(config.label(unread[0])),))
    return replace(verdict, remarks=(*verdict.remarks, notice))


def _markdown_passed_over(config: Config) -> list[Path]:
    """The Markdown files that a folder or a wide pattern holds, and that are not gated."""
    gated = set(spec_files(config)[0])
    passed_over: set[Path] = set()
    for pattern in config.spec.files:
        found = matching_files(config.root, pattern, is_markdown)
        # Whoever names some of a folder's Markdown has chosen, and the rest are plans and notes.
        names = {path.name for path in gated.intersection(found)}
        passed_over.update(path for path in found if not names or path.name in names)
    return sorted(path for path in passed_over - gated if path.stem.lower() != "readme")


def _is_document(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES
