"""The two numbers that stand for each node of a body: its fingerprint and its token.

A fingerprint is 64 bits: the number of nodes in the subtree, above a 40-bit hash. Sorting
therefore puts the largest subtrees, which are the rarest, at one end, in the same order in every
project. The `shape` hints in users' allowlists are made from them, so they must not change.

A token is 32 bits, with locals erased and words kept. A word is what a person chose and a rename
of locals would not change: a non-local name, an attribute, a keyword or a literal's value. Copies
share their words, and look-alikes do not.
"""

import sys
from collections.abc import Callable, Iterable
from hashlib import blake2b
from typing import Any, TypeVar
from zlib import crc32

T = TypeVar("T")

SIZE_SHIFT = 40
HASH_MASK = (1 << SIZE_SHIFT) - 1

# A token's range says what it is: structure, then Python's own words, then a project's words.
FIRST_WORD = 1 << 30
FIRST_OWN_WORD = 1 << 31
LOCAL = 1

# Packed, a token's highest byte is enough to tell its range.
TOKEN_BYTES = 4
TOP_BYTE = TOKEN_BYTES - 1 if sys.byteorder == "little" else 0
_MARKS = bytes(byte >= FIRST_WORD >> 24 for byte in range(256))

# Values that are everywhere, and so are no evidence. True and False equal 1 and 0 here.
_COMMON_VALUES = frozenset({None, ..., 0, 1, 2, "", b""})
_SMALL_NUMBERS = 1000
# Written out, and not taken from `builtins`, so that every version of Python gives one result.
_PYTHONS_WORDS = """
    abs all any bool bytes callable dict enumerate filter float format frozenset getattr hasattr
    hash id int isinstance issubclass iter len list map max min next object open print range repr
    reversed round set setattr sorted str sum super tuple type zip
    AttributeError Exception ImportError IndexError KeyError NotImplemented NotImplementedError
    OSError RuntimeError StopIteration TypeError ValueError
    add append clear copy count encode endswith extend find get index insert items join keys lower
    pop remove replace setdefault sort split startswith strip update upper values
    __class__ __doc__ __eq__ __getitem__ __hash__ __init__ __name__ __new__ __repr__ __str__
"""
_COMMON_WORDS = frozenset(_PYTHONS_WORDS.split())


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
    """The distinct words among the tokens, a project's own first."""
    return sorted([token for token in set(tokens) if token >= FIRST_WORD], reverse=True)


def word_marks(token_bytes: bytes) -> bytes:
    """For each of the packed tokens, 1 if it is a word and else 0."""
    return token_bytes[TOP_BYTE::TOKEN_BYTES].translate(_MARKS)


def own_word_count(words: Iterable[int]) -> int:
    return len([word for word in words if word >= FIRST_OWN_WORD])


def statement_count(tokens: Iterable[int]) -> int:
    """How many of the tokens end a statement of the kinds that an edit adds."""
    return sum(map(_STATEMENT_TOKENS.__contains__, tokens))


def literal_token(value: object) -> int:
    if type(value) is str and value:
        return _word(value)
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
    checksum = crc32(text.encode("utf-8", "surrogatepass"))
    if text in _COMMON_WORDS:
        return FIRST_WORD + checksum % FIRST_WORD
    return FIRST_OWN_WORD | checksum


# Names as integers. Python's hash of a string differs between processes, while that of a tuple of
# integers does not.
TOKENS = Memo(_token)


# The token of an identifier.
WORDS = Memo(_word)
# The token of a kind of node, from the first part of its fingerprint.
STRUCTURE = Memo(lambda kind: hash((kind,)) % FIRST_WORD)
_COMMON_VALUE_TOKENS = Memo(lambda text: crc32(text.encode()) % FIRST_WORD)
_SMALL_NUMBER_TOKENS = Memo(_token_of_a_value)
# What an assignment of a literal, or of a list of literals, is made of beside its words.
SETTING_TOKENS = frozenset(
    {LOCAL, *map(literal_token, (None, True, False, 0, 1, 2, ""))}
    | {STRUCTURE[TOKENS[kind]] for kind in ("<assign>", "<List>", "<Tuple>")}
)
_STATEMENT_KINDS = "assign if loop with Assert AugAssign Expr Import ImportFrom Pass Raise Try"
_STATEMENT_TOKENS = frozenset(STRUCTURE[TOKENS[f"<{kind}>"]] for kind in _STATEMENT_KINDS.split())
