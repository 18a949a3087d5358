"""The replies at the start of a turn, after an edit, and at its end."""

from collections import ChainMap
from contextlib import suppress
from pathlib import Path

from pytest_gates.code.compare import Snapshot
from pytest_gates.code.flags import collect_seldom
from pytest_gates.code.scan.commits import tree_at
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.finding import find_config
from pytest_gates.core.config.loading import read_config, relative
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.queries import commit_of
from pytest_gates.core.verdict import Remark
from pytest_gates.tools.hook import wording
from pytest_gates.tools.hook.events import Event, Reply
from pytest_gates.tools.hook.findings import Survey
from pytest_gates.tools.hook.store import Store, Turn
from pytest_gates.tools.hook.turn import Ending, begin, begin_at_head, config_files, enter, start_of

MAX_TRIES = 3
# After one edit. The rest wait for the next edit of that file.
_MAX_QUESTIONS = 3


def reply_to(event: Event, edited: list[Path]) -> Reply:
    collect_seldom()
    if event.kind == "tool":
        return _after_edit(event, edited)
    store = Store(event.folder, event.session)
    turn = store.load()
    if not turn and not config_files(event.folder):
        return Reply()
    if event.kind == "stop":
        return _at_stop(event, store, turn or begin_at_head(store, event.folder))

    # A prompt in mid-turn may be a notification, a subagent's, an interrupt or our own feedback.
    # None of them makes what the agent has written old.
    if not turn or turn.is_over:
        asked = turn.asked if turn else []
        turn = begin(store, event.folder)
        turn.asked = asked
    enter(turn, store, event.folder)
    store.save(turn)
    return Reply()


def _after_edit(event: Event, edited: list[Path]) -> Reply:
    projects: dict[Path, list[Path]] = {}
    for file in edited:
        if config_file := find_config(file.parent):
            projects.setdefault(config_file, []).append(file)
    if not projects:
        return Reply()

    first = next(iter(projects))
    here = first.parent
    # The config may lie above the repository.
    store = Store(projects[first][0].parent, event.session)
    turn = store.load()
    if not turn:
        before = {file: _before_edit(event, file) for file in edited}
        turn = begin(store, here, before)
    base = enter(turn, store, here)
    turn.is_over = False

    news, questions = [], []
    for config_file, files in projects.items():
        config = read_config(config_file)
        survey = Survey(Tree(config.root), config, list(map(config.label, files)), base)
        news += _not_told_yet(turn, survey, files, event.folder, start_of(turn, config, base))
        questions += [one for one in survey.questions(event.folder) if one.key not in turn.asked]

    del questions[_MAX_QUESTIONS:]
    turn.asked += [question.key for question in questions]
    store.save(turn)
    return Reply(f"{wording.after_edit(news)}\n\n{wording.asking(questions)}".strip())


def _not_told_yet(
    turn: Turn, survey: Survey, files: list[Path], here: Path, start: Snapshot
) -> list[Remark]:
    """The turn's findings in these files that the agent has not heard of. Adds them to `told`."""
    paths = {relative(file, here) for file in files}
    heard = ChainMap(*turn.told.values())
    news, sizes = [], {}
    for remark, debt in survey.additions(here, start):
        # The upkeep of the allowlist waits for the end of the turn, as a move takes two edits.
        is_here = remark.rule != "loose-pin" and any(place.path in paths for place in remark.places)
        if is_here or (remark.level == "error" and not survey.scan):
            name = f"{survey.run.config.root} {debt._replace(size=0)}"
            sizes[name] = debt.size
            if debt.size > heard.get(name, -1):
                news.append(remark)
    # What was mended is forgotten, so that it is told again if it comes back.
    turn.told[str(files)] = sizes
    return news


def _before_edit(event: Event, file: Path) -> bytes:
    """For a turn whose start went unseen: by the edit, or else as last committed."""
    undone = event.call.undone(file.read_bytes()) if event.call else None
    if undone is not None:
        return undone
    with suppress(GatesError), tree_at(commit_of(file.parent, "HEAD"), file.parent) as tree:
        return tree.content(file.name) or b""
    return b""


def _at_stop(event: Event, store: Store, turn: Turn) -> Reply:
    if turn.is_over and event.is_retry:
        return Reply()  # We let it go, and another hook did not.
    enter(turn, store, event.folder)
    ending = Ending(turn, event.folder)
    items = [[f"cannot be checked: {fault}"] for fault in ending.faults]
    items += [[line] for line in ending.loosenings]
    items += wording.findings(ending.additions)

    turn.is_over = not items or turn.tries >= MAX_TRIES
    turn.tries = 0 if turn.is_over else turn.tries + 1
    # Before the reply: a try that cannot be counted must not be asked for.
    store.save(turn)

    notice = wording.not_checked(ending.problems)
    if not turn.is_over:
        tries = f"try {turn.tries} of {MAX_TRIES}"
        return Reply(wording.sending_back(items, ending.additions, tries), notice)
    if items:
        notice = f"{wording.giving_up(items, MAX_TRIES)} {notice}".strip()
    return Reply(notice=notice)
