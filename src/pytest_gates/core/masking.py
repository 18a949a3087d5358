"""Hiding what looks like a credential, before text is saved or printed.

Text is masked before it is cut or escaped, since neither half a secret nor an escaped one is
recognised. So reports do not call this module: `words.printable`, `words.shorten` and the JSON
writer do, and all that a report quotes goes through those.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

MASK = "[masked]"

_SECRET_WORD = (
    r"(?:password|passwd|passphrase|pwd|secret|secret[_-]?(?:access[_-]?)?key"
    r"|(?:api|account)[_-]?key|(?:access|auth)[_-]?token)"
)
_SECRET_KEY = rf"(?i){_SECRET_WORD}$"
# The start of a word, also after a line end or a colour code that is spelt out.
_START = r"(?:(?<![a-zA-Z\d])|(?<=\\[nrt])|(?<=[\[;\d]\dm))"
# The same, for a prefix that may also be a part of a long name.
_ALONE = rf"(?<![_-]){_START}"
# In each pattern, the group is the secret itself. A match starts only at the start of a word, and
# never gives characters back, so time is linear.
_PATTERNS = {
    "a private key": (
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        # A whole key may have headers, or be written as one string for each line.
        r"""((?:[\w+/=\s\\"',:.]|-(?!-)){16,}+(?=-----END)|(?:[\w+/=\s]|\\n){16,}+)"""
    ),
    "a bearer token": (
        r"(?i:\bbearer)\s++"
        r"(?=[a-zA-Z]{0,40}+[\d_~+/=]|[\w.-]{24}|[\w-]{0,40}\d)"  # Not a word of prose.
        r"([\w.~+/=-]{8,}+)"
    ),
    "an API key": _ALONE + r"(sk-(?=[a-z-]{0,99}+[A-Z\d_]|[a-z-]{0,20}?[a-z]{16})[\w-]{8,}+)",
    "a Stripe key": _ALONE + r"([sr]k_(?:live|test)_\w{10,}+)",
    "a Google API key": _ALONE + r"(AIza[\w-]{20,}+)",
    "a GitHub token": _START + r"(gh[pousr]_[A-Za-z\d]{16,}+|github_pat_\w{20,}+)",
    "an AWS key": _START + r"((?:AKIA|ASIA)[A-Z\d]{16,}+)",
    "a Slack token": _ALONE + r"(xox[abprs]-[\w-]{10,}+)",
    "a JSON web token": _ALONE + r"(eyJ[\w-]{5,}+\.[\w-]{5,}+\.[\w-]*+)",
    "a GitLab token": _ALONE + r"(gl(?:pat|dt|rt|ptt|cbt)-[\w.-]{19,}[\w-])",
    "a Hugging Face token": _ALONE + r"(hf_[A-Za-z\d]{30,}+)",
    "an npm token": _ALONE + r"(npm_[A-Za-z\d]{30,}+)",
    "a PyPI token": _ALONE + r"(pypi-AgE[\w-]{20,}+)",
    "a Google OAuth token": _ALONE + r"((?:ya29\.|GOCSPX-)[\w.-]{20,}+)",
    "a SendGrid key": _ALONE + r"(SG\.[\w-]{16,}+\.[\w-]{16,}+)",
    "a service's key": (
        _ALONE + r"((?:gsk_|xai-|pplx-|r8_|whsec_|shpat_|do[opr]_v1_|dapi)[A-Za-z\d]{30,}+"
        r"|(?:hvs\.|dckr_pat_|xapp-\d-)[\w-]{24,}+)"
    ),
    "a webhook": r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,}+)",
    "a signature in a URL": r"[?&](?i:sig|x-amz-signature)=([\w%+/=-]{20,}+)",
    "a session cookie": r"(?i:cookie: [^\n]{0,200}?(?:session|sid)\w{0,10})=([\w%.+/=-]{16,}+)",
    "a password in a command": (
        r"--(?i:password|passwd|(?:client-)?secret|api-key|(?:access-|auth-)?token) "
        # Not a word of prose, as in `the --password option`.
        r"""("[^"\n]{1,200}+"|'[^'\n]{1,200}+'|(?=[a-zA-Z_-]{0,40}+[\d!@#%])[^\s"'\\]++)"""
    ),
    "a password for curl": r"""curl [^\n]{0,200}?(?:-u|--user) ["']?[\w.@-]{1,99}+:([^\s"']++)""",
    "a token": (
        r"""(?i:token|api[_-]?key)\\?["']?[ \t]?[=:][ \t]?\\?["']?"""
        r"""(?=[a-zA-Z]{16}|[a-zA-Z_-]{0,40}+\d)([\w.~+/-]{16,}+)"""
    ),
    "a token in a header": r"(?i:authorization\W{1,7}(?:token|api-?key|bot)) ([\w.~+/=-]{16,}+)",
    "basic authentication": r"(?i:authorization)\W{1,7}(?i:basic) ([A-Za-z\d+/]{12,}+={0,2})",
    "a password in a URL": r"://[^\s:/@]{0,100}+:([^\s/@]{1,200}+)@",
    "a password": (
        rf"(?i:{_SECRET_WORD})"
        # What joins the word to its value: a colon as in JSON,
        r"""(?:\\?["']\s?:\s?(?=\\?["'])"""
        # an annotation or a subscript before a string,
        r"""|(?:: str|["']\]) = (?=["'])"""
        # an equals sign, though `password= in` is prose,
        r"""|=(?![=\s])|[ \t]{1,40}+=(?!=)[ \t]{0,40}+|=[ \t](?=["']|[a-zA-Z]{0,40}+\d)"""
        # or a colon as in prose, before what mixes letters with digits or symbols.
        r"""|:[ \t]{0,40}+(?=[a-zA-Z"']{0,40}+[\d!@#%_])(?!\d{1,5}+(?![\w!@#%])))"""
        # The value, in quotes or bare.
        r"""(b?"[^"\n]{1,200}+"|b?'[^'\n]{1,200}+'|\\"[^"\n]{1,200}+"|"""
        r"""["']?+(?:[^\s,;&"')}]|[,;&](?!\w{1,40}+=)(?=\w))++)"""
    ),
}
_CREDENTIAL = "|".join(_PATTERNS.values())
# Every match holds one of these in lower case, and looking for them is ten times as quick.
_SIGN = re.compile(
    r"pass[wp]|pwd|secret|key|token|bearer|authorization|cookie|curl |://|hooks|sig(?:nature)?="
    r"|sk[-_]|rk_|aiza|gh._|_pat_|a[ks]ia|xox|eyj|gl\w{1,2}t-|hf_|npm_|pypi-|ya29|gocspx|sg\."
    r"|xai-|pplx-|r8_|whsec_|shpat_|_v1_|dapi|hvs\.|xapp-"
)
_KINDS = list(_PATTERNS)
# What says where a secret will come from.
_STAND_INS = r"\$\{?[A-Z_]+\}?|\$\{.*|<.*|\{.*|\*+|\.{3}|\[masked.*|os\.(environ|getenv).*|YOUR_\w+"
# What is said about a secret: its type, whether there is one, how it is kept.
_DESCRIPTIONS = (
    r"none|null|true|false|yes|no|required|optional|str|string|text|email"
    r"|env|vault|hashed|encrypted|bcrypt|scrypt|argon2\w*|pbkdf2\w*|sha-?\d+"
    r"|(access|auth|api|refresh|id|your)[_-]token|authentication[a-z/-]*"
)
_NO_SECRET = rf"""[\\"']*({_STAND_INS}|(?i:{_DESCRIPTIONS})|~?(/[a-z][a-z_.-]*)+/?)[\\"'.`]*"""
_AFTER_ID = r"::[\w.<>]+(?:: ?|=)$"
_WORD = r"(?:[A-Z]?[a-z]+|[A-Z]+)\d{0,3}"
_EXPRESSION = (
    # The name of an environment variable, or an f-string that starts with a field.
    r"""["']?[A-Z]+(?:_[A-Z]+)+\b|f["']\{"""
    # Outside quotes: a call, a subscript or a bracket,
    r"""|(?<!["'])(?:(?:[A-Za-z_][\w.]{0,80})?[(\[]"""
    # a name of several words, or one that says what it holds,
    rf"|(?:_*{_WORD}(?:[._]+{_WORD})+|(?i:[a-z_]*(?:password|passwd|pwd|secret|key|token)))"
    r"(?![\w!@#%+/-])"
    # or a plain word, where it is assigned or passed.
    r"|(?<== )[A-Za-z_]+(?![\w!@#%+/-])|(?<==)[A-Za-z_]+(?:\)|,$|, \w+=))"
)


def _blank(_secret: str) -> str:
    return MASK


def find_credentials(text: str, *, spare_code: bool = False) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each secret.

    With `spare_code`, a value that reads as Python is none, as in `password=self.password`.
    """
    if not _SIGN.search(text.lower()):
        return
    # Compiled on first use, and kept by `re`: most runs print nothing that has a sign.
    for found in re.finditer(_CREDENTIAL, text):
        group = found.lastindex or 1
        start, end = found.span(group)
        if re.fullmatch(_NO_SECRET, found[group]):
            continue
        # In code, a value may follow a function's id, or be an expression.
        if spare_code and (
            re.search(_AFTER_ID, text[max(0, start - 200) : start])
            or re.compile(_EXPRESSION).match(text, start)
        ):
            continue
        yield _KINDS[group - 1], start, end


def mask(text: str, *, spare_code: bool = False, hide: Callable[[str], str] = _blank) -> str:
    """The text with each secret replaced by what `hide` gives for it."""
    pieces = []
    position = 0
    for _, start, end in find_credentials(text, spare_code=spare_code):
        pieces.append(text[position:start] + hide(text[start:end]))
        position = end
    return "".join(pieces) + text[position:]


def mask_data(value: Any, *, spare_code: bool = False, hide: Callable[[str], str] = _blank) -> Any:
    """Mask every text in JSON-like data, and whatever stands under a key such as `password`."""

    def masked(item: Any, key: object = "") -> Any:
        if isinstance(item, dict):
            return {masked(name): masked(child, name) for name, child in item.items()}
        if isinstance(item, list | tuple):
            return [masked(child) for child in item]
        if is_secret_field(str(key), item):
            return hide(item)
        return mask(item, spare_code=spare_code, hide=hide) if isinstance(item, str) else item

    return masked(value)


def tagged(secret: str) -> str:
    """A mask for what is stored and compared later: equal only for equal secrets."""
    from hashlib import blake2b

    tag = blake2b(secret.encode(errors="surrogatepass"), digest_size=4).hexdigest()
    return f"[masked-{tag}]"


def is_secret_field(key: str, value: object) -> bool:
    """Whether a value is a secret by its key: one word under `password` is, a sentence is not."""
    if not (key and isinstance(value, str) and re.search(_SECRET_KEY, key[-40:])):
        return False
    return len(value.split()) == 1 and not re.fullmatch(_NO_SECRET, value.strip())
