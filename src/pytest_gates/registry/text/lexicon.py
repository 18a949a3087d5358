"""The word lists that ship with the package, with every form of each word.

A heading in `words/*.txt` names a class, and after a colon how its words inflect:
`[motion: verbs]`. Forms are generated from the listed words, not stripped from the text's, so
"cared" is never taken for "car".
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

_ENDS_SHORT = re.compile(r"(?:[^aeiou]|qu|^)[aeiou][^aeiouwxy]$")
_ONE_SYLLABLE = re.compile(r"(?:s?qu|[^aeiouy]*)[aeiou][^aeiou]")
_CONSONANT_Y = re.compile(r"(?<=[^aeiou])y$")


def read_sections(file: Path) -> dict[str, list[str]]:
    """The lines under each of a data file's `[headings]`."""
    sections: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in file.read_text("utf-8").splitlines():
        if line.startswith("["):
            lines = sections.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return sections


def data_files(folder: str) -> list[Path]:
    """The files in one of the folders beside this module."""
    return sorted(Path(__file__).with_name(folder).glob("*.txt"))


@cache
def word_classes() -> dict[str, set[str]]:
    """Map every form of every listed word to its classes."""
    classes: dict[str, set[str]] = {}

    def add(forms: set[str], *tags: str) -> None:
        for form in forms:
            classes.setdefault(form, {"@known"}).update(tags)

    for verb, past_forms in _irregular("verbs").items():
        add(set(past_forms) - {verb}, "@past", "@verb")

    for file in data_files("words"):
        for heading, lines in read_sections(file).items():
            name, _, kind = heading.partition(": ")
            forms_of, class_of_kind = _KINDS[kind]
            for word in " ".join(lines).split():
                add(forms_of(word), "@" + name, class_of_kind)
                if name == "gradable":
                    add(_with_ending(word, "er"), "@comparative")
                    add(_with_ending(word, "est"), "@superlative")
    return classes


def noun_forms(word: str) -> set[str]:
    return {word, *_with_s(word), *_irregular("nouns").get(word, ())}


def verb_forms(word: str) -> set[str]:
    past = _irregular("verbs").get(word) or _with_ending(word, "ed")
    return {word, *_with_s(word), *past, *_with_ending(word, "ing")}


# For each kind of list: the forms of its words, and the class that they all join.
_KINDS: dict[str, tuple[Callable[[str], set[str]], str]] = {
    "": (lambda word: {word}, "@known"),
    "verbs": (verb_forms, "@verb"),
    "nouns": (noun_forms, "@noun"),
    # The -s form is a possessive that has lost its apostrophe.
    "names": (lambda word: {word, word + "s"}, "@name"),
}


@cache
def _irregular(kind: str) -> dict[str, list[str]]:
    """Map each irregular word to its past forms (for `verbs`) or its plurals (for `nouns`)."""
    [file] = data_files("inflections")
    entries = ", ".join(read_sections(file)[kind]).split(", ")
    return {word: forms for word, *forms in map(str.split, entries)}


def _with_s(word: str) -> set[str]:
    if _CONSONANT_Y.search(word):
        return {word[:-1] + "ies"}
    if word.endswith("o"):
        return {word + "s", word + "es"}
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return {word + "es"}
    return {word + "s"}


def _with_ending(word: str, ending: str) -> set[str]:
    """Spell the word with an ending that starts with a vowel."""
    if ending != "ing":
        word = _CONSONANT_Y.sub("i", word)
    elif word.endswith("ie"):
        return {word[:-2] + "ying"}
    elif word.endswith(("ee", "ye", "oe")):
        return {word + ending}

    plain = word.removesuffix("e") + ending
    if not _ENDS_SHORT.search(word):
        return {plain}
    doubled = word + word[-1] + ending
    # In a longer word, doubling depends on stress and dialect, which spelling does not show.
    return {doubled} if _ONE_SYLLABLE.fullmatch(word) else {plain, doubled}
