"""Hiding what looks like a credential, before text is saved or printed."""

import re
from collections.abc import Iterator
from typing import Any

MASK = "[masked]"

_SECRET_WORD = (
    r"(?:password|passwd|passphrase|pwd|secret|secret[_-]?(?:access[_-]?)?key"
    r"|api[_-]?key|(?:access|auth)[_-]?token)"
)
_SECRET_KEY = re.compile(rf"{_SECRET_WORD}$", re.IGNORECASE)
# In each pattern, the group is the secret itself. A match starts only at the start of a word, and
# never gives characters back, so time is linear.
_PATTERNS = {
    "a private key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----((?:[\w+/=\s]|\\n){16,}+)",
    "a bearer token": (
        r"(?i:\bbearer)\s++"
        r"(?=[a-zA-Z]{0,40}+[\d_~+/=]|[\w.-]{24}|[\w-]{0,40}\d)"  # Not a word of prose.
        r"([\w.~+/=-]{8,}+)"
    ),
    "an API key": r"(?<![\w-])(sk-(?=[a-z-]{0,99}+[A-Z\d_]|[a-z-]{0,20}?[a-z]{16})[\w-]{8,}+)",
    "a Stripe key": r"(?<![\w-])([sr]k_(?:live|test)_\w{10,}+)",
    "a Google API key": r"(?<![\w-])(AIza[\w-]{20,}+)",
    "a GitHub token": r"(?<![a-zA-Z\d])(gh[pousr]_[A-Za-z\d]{16,}+|github_pat_\w{20,}+)",
    "an AWS key": r"(?<![a-zA-Z\d])((?:AKIA|ASIA)[A-Z\d]{16,}+)",
    "a Slack token": r"(?<![\w-])(xox[abprs]-[\w-]{10,}+)",
    "a JSON web token": r"(?<![\w-])(eyJ[\w-]{5,}+\.[\w-]{5,}+\.[\w-]*+)",
    "a token": (
        r"""(?i:token|api[_-]?key)["']?[ \t]?[=:][ \t]?["']?"""
        r"""(?=[a-zA-Z]{16}|[a-zA-Z_-]{0,40}+\d)([\w.~+/-]{16,}+)"""
    ),
    "basic authentication": r"(?i:authorization)\W{1,5}(?i:basic) ([A-Za-z\d+/]{12,}+={0,2})",
    "a password in a URL": r"://[^\s:/@]{0,100}+:([^\s/@]{1,200}+)@",
    "a password": (
        rf"(?i:{_SECRET_WORD})"
        # What joins the word to its value: a colon as in JSON,
        r"""(?:\\?["']\s?:\s?(?=\\?["'])"""
        # an equals sign, though `password= in` is prose,
        r"""|=(?![=\s])|[ \t]{1,40}+=(?!=)[ \t]{0,40}+|=[ \t](?=["']|[a-zA-Z]{0,40}+\d)"""
        # or a colon as in prose, before what mixes letters with digits or symbols.
        r"""|:[ \t]{0,40}+(?=[a-zA-Z"']{0,40}+[\d!@#%_])(?!\d{1,5}+(?![\w!@#%])))"""
        # The value, in quotes or bare.
        r"""("[^"\n]{1,200}+"|'[^'\n]{1,200}+'|\\"[^"\n]{1,200}+"|"""
        r"""["']?+(?:[^\s,;&"')}]|[,;&](?!\w{1,40}+=)(?=\w))++)"""
    ),
}
_CREDENTIAL = re.compile("|".join(_PATTERNS.values()))
# Every match holds one of these, and looking for them is ten times as quick.
_SIGN = re.compile(r"[=:]|k[-_]|[Bb](?i:earer)|BEGIN |AIza|gh._|b_pat_|A[KS]IA|xox|eyJ")
_KINDS = list(_PATTERNS)
# What says where a secret will come from.
_STAND_INS = r"\$\{?[A-Z_]+\}?|\$\{.*|<.*|\{.*|\*+|\.{3}|\[masked\]|os\.(environ|getenv).*|YOUR_\w+"
# What is said about a secret: its type, whether there is one, how it is kept.
_DESCRIPTIONS = (
    r"none|null|true|false|yes|no|required|optional|str|string|text|email"
    r"|env|vault|hashed|encrypted|bcrypt|scrypt|argon2\w*|pbkdf2\w*|sha-?\d+"
    r"|(access|auth|api|refresh|id|your)[_-]token|authentication[a-z/-]*"
)
_NO_SECRET = re.compile(
    rf"""[\\"']*({_STAND_INS}|(?i:{_DESCRIPTIONS})|~?(/[a-z][a-z_.-]*)+/?)[\\"'.`]*"""
)


def find_credentials(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each secret."""
    if not _SIGN.search(text):
        return
    for found in _CREDENTIAL.finditer(text):
        group = found.lastindex or 1
        if not _NO_SECRET.fullmatch(found[group]):
            yield _KINDS[group - 1], *found.span(group)


def mask(text: str) -> str:
    """The text with each secret replaced by `MASK`."""
    pieces = []
    position = 0
    for _, start, end in find_credentials(text):
        pieces.append(text[position:start] + MASK)
        position = end
    return "".join(pieces) + text[position:]


def mask_data(value: Any) -> Any:
    """Mask every text in JSON-like data, and whatever stands under a key such as `password`."""
    if isinstance(value, dict):
        return {
            mask_data(key): MASK if is_secret_field(str(key), child) else mask_data(child)
            for key, child in value.items()
        }
    if isinstance(value, list | tuple):
        return [mask_data(child) for child in value]
    return mask(value) if isinstance(value, str) else value


def is_secret_field(key: str, value: object) -> bool:
    """Whether a value is a secret by its key: one word under `password` is, a sentence is not."""
    if not (isinstance(value, str) and _SECRET_KEY.search(key[-40:])):
        return False
    return len(value.split()) == 1 and not _NO_SECRET.fullmatch(value.strip())
