"""A statement of a shared form as HTML, with its syntax and its holes marked."""

from html import escape

from pygments.lexers.python import PythonLexer
from pygments.token import Token, is_token_subtype

from pytest_gates.code.explain.explanation import HOLE
from pytest_gates.core.words import printable

# The class in page.css for each family of tokens that has a colour.
_CLASSES = {Token.Comment: "c", Token.String: "s", Token.Keyword: "k", Token.Operator.Word: "k"}


def highlighted(code: str) -> str:
    """The code is lexed whole, since a hole may be inside a string."""
    html = ""
    numbers = iter(HOLE.findall(code))
    # get_tokens would tidy the text first.
    for _, token_type, text in PythonLexer().get_tokens_unprocessed(HOLE.sub("\0", code)):
        first, *others = map(_escaped, text.split("\0"))
        piece = first + "".join(f"<mark>{next(numbers)}</mark>{other}" for other in others)
        for family, name in _CLASSES.items():
            if is_token_subtype(token_type, family):
                piece = f'<i class="{name}">{piece}</i>'
        html += piece
    return html


def _escaped(text: str) -> str:
    return "<br>".join(escape(printable(line), quote=False) for line in text.split("\n"))
