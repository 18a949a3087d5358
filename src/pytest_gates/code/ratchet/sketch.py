"""The `shape` hint of a pin, and what it says of where the pinned code is now."""

from collections.abc import Iterable
from itertools import chain

from pytest_gates.code.parse.tokens import SIZE_SHIFT
from pytest_gates.code.parse.unit import Unit, numbered

SLOTS = 12
# Smaller subtrees, such as `x = None`, are in most functions.
_TELLING_NODES = 5

# For each slot, the lowest hash of any subtree, and the size of that subtree.
Minima = list[tuple[int, int]]


def shape_hint(function: Unit) -> str:
    """A hash of the body, then a sketch in which as many slots survive an edit as subtrees do.

    Allowlists store this, so it must not change.
    """
    sketch = bytes(minimum & 0xFF for minimum, _ in minima_of([function]))
    return f"{body_hash(function)}-{sketch.hex()}"


def body_hash(function: Unit) -> str:
    return f"s{function.shape >> 24:010x}"


def minima_of(functions: Iterable[Unit]) -> Minima:
    """The minima of some functions' code, as if it were all in one."""
    fingerprints = sorted(chain.from_iterable(function.fingerprints for function in functions))
    subtrees = [value for value in numbered(fingerprints) if value >> SIZE_SHIFT > 2] or [0]
    return [
        min((hash((value, slot)), value >> SIZE_SHIFT) for value in subtrees)
        for slot in range(SLOTS)
    ]


def stored_slots(hint: str | None) -> bytes:
    """The sketch in a hint, which is empty if the hint is missing or damaged."""
    try:
        sketch = bytes.fromhex((hint or "").rpartition("-")[2])
    except ValueError:
        return b""
    return sketch if len(sketch) == SLOTS else b""


def shared_slots(sketch: bytes, minima: Minima) -> set[int]:
    return {slot for slot, byte in enumerate(sketch) if minima[slot][0] & 0xFF == byte}


def telling(slots: Iterable[int], minima: Minima) -> int:
    """How many of the slots stand for a subtree that a stranger is unlikely to have."""
    return sum(minima[slot][1] >= _TELLING_NODES for slot in slots)


class Sketches:
    """Functions by the slots of their sketches."""

    def __init__(self, functions: Iterable[Unit]) -> None:
        self.minima = {function: minima_of([function]) for function in functions}
        self._holders: dict[tuple[int, int], list[Unit]] = {}
        for function, minima in self.minima.items():
            for slot, (minimum, _) in enumerate(minima):
                self._holders.setdefault((slot, minimum & 0xFF), []).append(function)

    def sharing(self, sketch: bytes) -> dict[Unit, set[int]]:
        """The slots that each function shares with a stored sketch, where there are any."""
        shared: dict[Unit, set[int]] = {}
        for slot, byte in enumerate(sketch):
            for function in self._holders.get((slot, byte), ()):
                shared.setdefault(function, set()).add(slot)
        return shared
