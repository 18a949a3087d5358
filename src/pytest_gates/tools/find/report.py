"""What `gates find` found, as text and as JSON."""

from pytest_gates.core.words import count, printable, shorten
from pytest_gates.report.json_report import to_json
from pytest_gates.tools.find.hits import Hit, Search

_WIDTH = 160


def search_text(search: Search) -> str:
    if not search.hits:
        return f"Nothing like it among {count(search.searched, 'function')}.\n"
    return "\n".join(map(_hit_text, search.hits))


def search_warnings(search: Search) -> list[str]:
    """Why the hits may not be the best that there are."""
    notes = [search.query.note] if search.query.note else []
    return notes + [f"not searched: {problem}" for problem in search.unread]


def search_json(search: Search) -> str:
    return to_json(
        {
            "functions": search.searched,
            "matches": list(map(_hit_data, search.hits)),
            "warnings": search_warnings(search),
        }
    )


def _hit_text(hit: Hit) -> str:
    quoted = [shorten(text, _WIDTH) for text in (hit.signature, hit.summary) if text]
    details = [*quoted, hit.statement or "(cannot be imported from where it is)"]
    lines = [f"{hit.function.place}: {hit.function.name}", *(f"  {line}" for line in details)]
    return "".join(printable(line) + "\n" for line in lines)


def _hit_data(hit: Hit) -> dict[str, object]:
    return {
        **hit.function.as_json(),
        "score": round(hit.score, 3),
        "signature": hit.signature,
        "summary": hit.summary,
        "import": hit.statement,
    }
