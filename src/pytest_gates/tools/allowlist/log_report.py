"""The justification log as Markdown."""

from collections.abc import Sequence

from pytest_gates.code.log import LogLine
from pytest_gates.core.words import count, some
from pytest_gates.report.markdown import code, plain


def whole_log_text(lines: Sequence[LogLine], unreviewed: int) -> str:
    entries = count(len(lines), "entry", "entries")
    totals = f"{entries}; {unreviewed:,} inherited and not reviewed yet."
    return _page("# Justification log", totals, "\n".join(map(_bullet, lines)))


def changes_text(lines: Sequence[LogLine], settings: Sequence[str], ref: str) -> str:
    blocks = []
    if settings:
        blocks += ["### Config loosened", "\n".join(f"- {plain(line)}" for line in settings)]
    for change in ("added", "loosened", "removed"):
        bullets = [_bullet(line) for line in lines if line.change == change]
        if bullets:
            blocks += [f"### {change.title()} ({len(bullets):,})", "\n".join(bullets)]
    return _page(f"## Allowlist changes since {code(ref)}", *(blocks or ["No changes."]))


def _bullet(line: LogLine) -> str:
    entry = line.entry
    names = some([code(name) for name in entry.functions], 12)
    return f"- **{entry.date}** {entry.section.name}: {names} ({line.facts}). {plain(entry.reason)}"


def _page(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
