"""How a fingerprint is laid out.

A fingerprint is 64 bits: the number of nodes in the subtree, above a 40-bit hash. Sorting
therefore puts the largest subtrees, which are the rarest, at one end. The join needs just such
an order, and this one is the same in every project, so workers can sort and the cache can keep it.
"""

from hashlib import blake2b

SIZE_SHIFT = 40
HASH_MASK = (1 << SIZE_SHIFT) - 1


class _Tokens(dict[str, int]):
    """Names as integers. Python's hash of a string differs between processes; that of a tuple of
    integers does not."""

    def __missing__(self, name: str) -> int:
        self[name] = token = digest(name.encode(errors="surrogatepass")) >> 4
        return token


def digest(data: bytes | memoryview) -> int:
    return int.from_bytes(blake2b(data, digest_size=8).digest())


def leaf(kind: str) -> int:
    return TOKENS[f"<{kind}>"] & HASH_MASK | 1 << SIZE_SHIFT


TOKENS = _Tokens()
