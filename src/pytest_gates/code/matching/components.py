"""Connected components of a graph that is given one edge at a time."""

from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Components(Generic[T]):
    """Union-find that keeps the members of each component."""

    def __init__(self) -> None:
        self._members_of: dict[T, list[T]] = {}

    def link(self, one: T, other: T) -> None:
        larger = self._members_of.setdefault(one, [one])
        smaller = self._members_of.setdefault(other, [other])
        if larger is smaller:
            return
        if len(larger) < len(smaller):
            larger, smaller = smaller, larger
        larger += smaller
        self._members_of.update(dict.fromkeys(smaller, larger))

    def __iter__(self) -> Iterator[list[T]]:
        distinct = {id(members): members for members in self._members_of.values()}
        return iter(distinct.values())
