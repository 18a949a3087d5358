"""The objects and lists inside an item, which may be absent, or not what they should be."""

from typing import Any

from pytest_gates.core.errors import GatesError
from pytest_gates.loop.traces.items import Item, as_item


def item_at(item: Item, *keys: str) -> Item:
    """The object at the end of these keys. It is empty if any of them holds no object."""
    for key in keys:
        item = as_item(item.get(key)) or {}
    return item


def items_at(item: Item, key: str) -> list[Item]:
    """The objects in the list under a key, which may be absent or null."""
    values = item.get(key) or []
    children = list(map(as_item, values)) if isinstance(values, list | tuple) else [None]
    objects = [child for child in children if child is not None]
    if len(objects) < len(children):
        raise GatesError(f"`{key}` should be a list of objects")
    return objects


def first_of(item: Item, *keys: str) -> Any:
    """The value of the first of these keys to have one."""
    return next((item[key] for key in keys if item.get(key) is not None), None)


def word_at(item: Item, key: str) -> str:
    """A role or a kind, whatever its case and the spaces around it."""
    return str(item.get(key)).strip().lower()
