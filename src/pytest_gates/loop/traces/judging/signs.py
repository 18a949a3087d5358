"""Guesses from words: what a call does, and what its result says."""

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import filterfalse
from typing import Any


class Effect(Enum):
    THINKS = auto()  # Plans or talks, and learns nothing from outside.
    READS = auto()
    SEARCHES = auto()
    WAITS = auto()
    PRESSES = auto()  # A key or a click, whose outcome only a later look shows.
    EDITS = auto()
    RUNS = auto()  # A command line that may do anything.
    UNKNOWN = auto()


LOOKING = (Effect.READS, Effect.SEARCHES)

_WORDS = {
    Effect.THINKS: """think thinking sequentialthinking thought reflect todo todos todowrite plan
        calculate calculator finish respond say ask notify transfer""",
    Effect.READS: """read view get list ls cat head tail open show describe inspect fetch retrieve
        snapshot screenshot status diff log goto check count analyze explore""",
    Effect.SEARCHES: "search grep rg glob find lookup query websearch",
    Effect.WAITS: "wait sleep poll stdin output",
    Effect.PRESSES: "click press key scroll swipe tap",
    Effect.EDITS: """edit write create insert replace patch apply update set add append delete
        remove move rename save put post send mark""",
    Effect.RUNS: "bash shell sh terminal exec execute run powershell cmd",
}
_EFFECT_OF_WORD = {word: effect for effect, words in _WORDS.items() for word in words.split()}
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Keeping a to-do list is named like an edit, and mends nothing.
_PLANNING = re.compile(r"(?:write|update) (?:todos?|plan)(?: list)?|task (?:create|update)")

_SEARCHING = re.compile(r"(?:[ef]?grep|rg|ag|fd|find(?!.* -(?:delete|exec))|git grep)(?:\s|$)")
_READING = re.compile(
    r"(?:cat|head|tail|less|nl|ls|tree|pwd|cd|wc|stat|file|which|echo|printf|diff|sort|uniq|cut|jq"
    r"|ps|lsof|du|date|true|sed -n|git (?:--no-pager )?(?:status|diff|log|show|blame))(?:\s|$)"
)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_HARMLESS_REDIRECT = re.compile(r"\d?>\s*(?:&\d|/dev/null)")
_SEPARATOR = re.compile(r"[;|&\n]+")
_MAX_COMMAND = 2_000

# A result says how it went at its start or its end, and may be megabytes long.
_EDGE = 400

_OPENS_WITH_FAILURE = re.compile(
    r"""\W{0,3}(?:
        (?:tool_use_)?errors?\b(?!["']?\s*[:=]\s*(?:null|none|false|0|""|\[\]|\{\}))
        | \w*(?:error|exception): | traceback\b | fatal\b | fail(?:ed|ure)?\b(?!"?:\s*(?:0|false))
        | an\ error\ occurred | cannot\b | could\ not\b | unable\ to\b | invalid\b
        | (?:\w+\ ){0,2}(?:not\ found|does\ not\ exist|denied|timed\ out|refused)\b
        | no\ such\b | [45]\d\d\ (?:bad|unauthorized|forbidden|not|too|internal|service)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
_REPORTS_FAILURE = re.compile(
    r"""exit(?:ed\ with)?[ _](?:code|status)"?:?\ ?-?[1-9] | returncode\W{1,3}[1-9]
    | "(?:success|ok)":\ ?false | "status":\ ?"(?:error|failed)" | "(?:is_?)?error":\ ?(?:true|"\w)
    | \b[1-9]\d{0,5}\ (?:tests?\ )?(?:failed|failing|errors?)\b | (?-i:\bFAIL(?:ED)?\b)
    | :\ (?:command\ )?not\ found | no\ such\ file | permission\ denied | connection\ refused
    | ^\w*(?:error|exception):(?!\ \(none\)) | :\ error\b | :\ \*\*\*\  | npm\ err""",
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_NO_MATCH = re.compile(
    r"""\W{0,3}(?:found\ )?(?:no|0)\ (?:\w+\ ){0,2}(?:match|result|hit|rows|found)
    | (?:\{"\w+":\ ?)?\[\]\}?$""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_DONE = re.compile(
    r"""\b(?:pending|queued|in[ _]progress|not[ _]ready|no\ new\ output|running\ with
        |(?:still|is|status\W{1,3}|state\W{1,3})\ ?(?:running|waiting|processing|building))\b
    | ^\W*(?:running|waiting|processing|building)\W*$""",
    re.IGNORECASE | re.VERBOSE,
)


def effect_of(tool: str, arguments: Any) -> Effect:
    effect = _effect_of_name(tool)
    command = _command(arguments)
    if command is None:
        # `run_tests` takes no command line, and nothing says that it changes anything.
        return Effect.UNKNOWN if effect is Effect.RUNS else effect
    if effect is Effect.RUNS:
        return _effect_of_command(command)
    # An editor or a browser may be one tool, with an argument that says what to do.
    if isinstance(arguments, dict) and command.isidentifier():
        chosen = _effect_of_name(command)
        return effect if chosen is Effect.UNKNOWN else chosen
    return effect


def says_failed(text: str, *, may_quote: bool) -> bool:
    """A result that `may_quote` a file or a log can hold failures that are not its own."""
    if _OPENS_WITH_FAILURE.match(text[:_EDGE].lstrip()):
        return True
    if len(text) <= _EDGE:
        return bool(_REPORTS_FAILURE.search(text))
    return not may_quote and bool(_REPORTS_FAILURE.search(f"{text[:_EDGE]}\n{text[-_EDGE:]}"))


def says_no_match(text: str) -> bool:
    # Codex puts a header before a command's output.
    printed = text[:_EDGE].rpartition("Output:")[2]
    return bool(_NO_MATCH.match(printed.strip()))


def says_not_done(text: str) -> bool:
    return bool(_NOT_DONE.search(text[:_EDGE]))


@lru_cache(maxsize=1024)
def _effect_of_name(name: str) -> Effect:
    # An MCP tool's name starts with that of its server.
    words = [word.lower() for word in _WORD.findall(name.rpartition("__")[2])]
    effects = [_EFFECT_OF_WORD[word] for word in words if word in _EFFECT_OF_WORD]
    if _PLANNING.fullmatch(" ".join(words)):
        return Effect.THINKS
    if Effect.WAITS in effects:
        return Effect.WAITS
    return effects[0] if effects else Effect.UNKNOWN


def _command(arguments: Any) -> str | None:
    command = arguments
    if isinstance(arguments, dict):
        keys = ("command", "cmd", "commands", "action", "code")
        command = next((arguments[key] for key in keys if key in arguments), None)
    if isinstance(command, list):
        words = list(map(str, command))
        is_script = len(words) == 3 and words[1] in ("-c", "-lc")
        return words[2] if is_script else " ".join(words)
    return command if isinstance(command, str) else None


def _effect_of_command(command: str) -> Effect:
    if len(command) > _MAX_COMMAND:
        return Effect.RUNS
    bare = _HARMLESS_REDIRECT.sub("", _QUOTED.sub("''", command))
    parts = list(filter(None, map(str.strip, _SEPARATOR.split(bare))))
    # An empty command asks a terminal for more output.
    if not parts or "tools.write_stdin(" in bare:
        return Effect.WAITS
    others = list(filterfalse(_READING.match, parts))
    if others and others[0].split()[0] in ("sleep", "wait"):
        return Effect.WAITS
    if ">" in bare or not all(map(_SEARCHING.match, others)):
        return Effect.RUNS
    return Effect.SEARCHES if others else Effect.READS
