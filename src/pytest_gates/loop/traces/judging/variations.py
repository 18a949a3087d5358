"""Finding a long string of slightly changed calls that all get the same useless answer."""

from pytest_gates.core.documents.json_reader import canonical
from pytest_gates.loop.outputs import as_text
from pytest_gates.loop.traces.judging.effects import Effect
from pytest_gates.loop.traces.judging.moves import Move
from pytest_gates.loop.traces.judging.results import says_nothing

_MIN_LIKENESS = 0.4
_MAX_COMPARED = 1_000


def first_variations(moves: list[Move], length: int, window: int) -> list[Move]:
    """The first string of this length. Calls that were made together are one try."""
    strings: dict[tuple[str, int], list[Move]] = {}
    last_position: dict[tuple[str, int], int] = {}
    for position, move in enumerate(moves):
        key = move.step.tool, move.result
        string = strings.setdefault(key, [])
        if string and _were_made_together(string[-1], move):
            continue
        if string and not (position - last_position[key] < window and _varies(string[-1], move)):
            string.clear()
        string.append(move)
        last_position[key] = position
        # One call over and over is plain spinning, or waiting.
        if len(string) >= length and len({tried.call for tried in string[-length:]}) > 2:
            return string[-length:]
    return []


def _were_made_together(one: Move, other: Move) -> bool:
    return one.step.batch is not None and one.step.batch == other.step.batch


def _varies(earlier: Move, move: Move) -> bool:
    if move.step.result is None or not move.follows_in_vain(earlier):
        return False
    if move.failed:
        return _are_alike(canonical(earlier.arguments), canonical(move.arguments))
    # Work on one item after another may well get "ok" or no output each time.
    is_useless = move.effect is Effect.SEARCHES or (
        move.effect is Effect.READS and says_nothing(as_text(move.step.result))
    )
    return is_useless and _are_alike(_values(earlier), _values(move))


def _values(move: Move) -> str:
    arguments = move.arguments
    values = arguments.values() if isinstance(arguments, dict) else [arguments]
    return " ".join(sorted(map(as_text, values)))


def _are_alike(one: str, other: str) -> bool:
    these, those = _trigrams(one), _trigrams(other)
    return 2 * len(these & those) >= _MIN_LIKENESS * (len(these) + len(those))


def _trigrams(text: str) -> set[str]:
    padded = f" {text[:_MAX_COMPARED].lower()} "
    return {padded[start : start + 3] for start in range(len(padded) - 2)}
