"""The two numbers that stand for each node of a body: its fingerprint and its token.

A fingerprint is 64 bits: the number of nodes in the subtree, above a 40-bit hash. Sorting
therefore puts the largest subtrees, which are the rarest, at one end, in the same order in every
project. The `shape` hints in users' allowlists are made from them, so they must not change.

A token is one character, with locals erased and words kept. A word is what a person chose and a
rename of locals would not change: a non-local name, an attribute, a keyword or a literal's value.
Copies share their words, and look-alikes do not.
"""

import re
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import Any, TypeVar
from zlib import crc32

T = TypeVar("T")

SIZE_SHIFT = 40
HASH_MASK = (1 << SIZE_SHIFT) - 1

# Tokens are code points, so that code can be sliced and compared as text. Structure lies below the
# surrogates, and words fill the planes above the first.
FIRST_WORD = 0x10000
WORD_COUNT = 0x100000
_FIRST_STRUCTURE, _STRUCTURE_COUNT = 0x100, 0xD000

LOCAL = 1


# Values that are everywhere, and so are no evidence. True and False equal 1 and 0 here.
_COMMON_VALUES = frozenset({None, ..., 0, 1, 2, "", b""})
_SMALL_NUMBERS = 1000
_PIECE = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+|[^A-Za-z]+")
_LONGEST_IN_PIECES = 80
_LONGEST_KEPT = 24


class Memo(dict[Any, T]):
    """A function's results. Looking one up is quicker than a call, even a cached one."""

    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function = function

    def __missing__(self, key: Any) -> T:
        value = self._function(key)
        self[key] = value
        return value


def digest(data: bytes | memoryview) -> int:
    """A 64-bit hash that is the same in every process."""
    return int.from_bytes(blake2b(data, digest_size=8).digest())


def pack(hashed: int, size: int) -> int:
    """The fingerprint of a subtree with this hash and this number of nodes."""
    return hashed & HASH_MASK | size << SIZE_SHIFT


def leaf(kind: str) -> int:
    """The fingerprint of a node of which only the kind counts."""
    return pack(TOKENS[f"<{kind}>"], 1)


def vocabulary_of(tokens: Iterable[int]) -> list[int]:
    """The distinct words among the tokens."""
    return sorted([token for token in set(tokens) if token >= FIRST_WORD])


def literal_token(value: object) -> int:
    if type(value) is str and value:
        # Short strings are mostly keys and names, which recur.
        return WORDS[value] if len(value) <= _LONGEST_KEPT else _word(value)
    if type(value) is int and value < _SMALL_NUMBERS:
        return _SMALL_NUMBER_TOKENS[value]
    return _token_of_a_value(value)


def _token(name: str) -> int:
    return digest(name.encode(errors="surrogatepass")) >> 4


def _token_of_a_value(value: object) -> int:
    if value in _COMMON_VALUES:
        return _COMMON_VALUE_TOKENS[repr(value)]
    # `repr` refuses a huge integer.
    return _word(hex(value) if isinstance(value, int) else repr(value))


def _word(text: str) -> int:
    """The sum of its pieces' hashes.

    So where `invoice` becomes `receipt`, both `InvoiceError` and `send_invoice` move by one amount.
    """
    data = text.encode("utf-8", "surrogatepass")
    pieces = _PIECE.findall(data) if len(data) <= _LONGEST_IN_PIECES else [data]
    capitals = data[:1].isupper() + data.isupper()
    return FIRST_WORD + (sum(map(crc32, map(bytes.lower, pieces))) + capitals) % WORD_COUNT


# Names as integers. Python's hash of a string differs between processes, while that of a tuple of
# integers does not.
TOKENS = Memo(_token)


# The token of an identifier.
WORDS = Memo(_word)
# The token of a kind of node, from the first part of its fingerprint.
STRUCTURE = Memo(lambda kind: _FIRST_STRUCTURE + hash((kind,)) % _STRUCTURE_COUNT)
_COMMON_VALUE_TOKENS = Memo(lambda text: STRUCTURE[crc32(text.encode())])
_SMALL_NUMBER_TOKENS = Memo(_token_of_a_value)
