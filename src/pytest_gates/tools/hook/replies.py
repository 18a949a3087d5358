"""The replies at the start of a turn, after an edit, and at its end."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pytest_gates.code.compare import Snapshot, compare
from pytest_gates.code.flags import collect_seldom
from pytest_gates.code.identity import Identity
from pytest_gates.code.ids import path_of
from pytest_gates.code.scan.commits import tree_at
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.finding import find_config
from pytest_gates.core.config.loading import Config, read_config
from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.queries import commit_of
from pytest_gates.tools.hook import wording
from pytest_gates.tools.hook.events import Event, Reply
from pytest_gates.tools.hook.findings import Addition, Survey
from pytest_gates.tools.hook.store import Store, Turn
from pytest_gates.tools.hook.turn import Ending, begin, begin_at_head, config_files, start_of

MAX_TRIES = 3
# After one edit. The rest wait for the next edit of that file.
_MAX_QUESTIONS = 3


def reply_to(event: Event, edited: list[Path]) -> Reply:
    collect_seldom()
    if event.kind == "tool":
        files = [file for file in edited if find_config(file.parent)]
        return _after_edit(event, files) if files else Reply()
    store = Store(event.folder, event.session)
    turn = store.load()
    if not turn and not config_files(event.folder):
        return Reply()
    if event.kind == "start":
        _start(event, store, turn)
        return Reply()
    return _at_stop(event, store, turn or begin_at_head(store, event.folder))


def _start(event: Event, store: Store, last: Turn | None) -> None:
    if last and last.tries and _may_be_ours(event.prompt):
        return
    turn = begin(store, event.folder)
    if last:
        turn.asked = last.asked
    if last and not last.is_over:
        turn.take_over(last)
    store.save(turn)


def _may_be_ours(prompt: str) -> bool:
    return not prompt or wording.SENT_BACK in prompt


def _after_edit(event: Event, files: list[Path]) -> Reply:
    store = Store(files[0].parent, event.session)
    turn = store.load()
    if not turn:
        is_inside = event.folder.is_relative_to(store.top)
        here = event.folder if is_inside and config_files(event.folder) else files[0].parent
        turn = begin(store, here, {file: _before_edit(event, file) for file in files})
    turn.is_over = False
    projects: dict[Path | None, list[Path]] = {}
    for file in files:
        projects.setdefault(find_config(file.parent), []).append(file)
    news, questions = [], []
    for config_file in filter(None, projects):
        config = read_config(config_file)
        paths = [config.label(file) for file in projects[config_file]]
        survey = Survey(Tree(config.root), config, paths, turn.base)
        news += _not_told_yet(turn, survey, paths)
        questions += [one for one in survey.questions() if one.debt.key not in turn.asked]
    del questions[_MAX_QUESTIONS:]
    turn.asked += [one.debt.key for one in questions]
    findings, errors = _split(news)
    store.save(turn)
    parts = wording.after_edit(findings, event.folder), wording.asking(questions, event.folder)
    feedback = "\n\n".join(filter(None, parts))
    return Reply(feedback, wording.not_checked(errors, (), event.folder))


def _not_told_yet(turn: Turn, survey: Survey, paths: list[str]) -> list[Addition]:
    """The turn's findings in these files that the agent has not heard of. Adds them to `told`."""
    config = survey.run.config
    additions = []
    for found in survey.additions(start_of(turn, config)):
        remark = found.remark
        # The upkeep of the allowlist waits for the end of the turn, as a move takes two edits.
        is_here = remark.rule != "loose-pin" and any(place.path in paths for place in remark.places)
        if is_here or (remark.level == "error" and not survey.scan):
            additions.append(found)
    return _tell_once(additions, turn, config, paths)


def _tell_once(
    additions: list[Addition], turn: Turn, config: Config, paths: Sequence[str]
) -> list[Addition]:
    """Those that the agent has not heard of. They are noted in the turn."""
    told = turn.told.get(str(config.root), [])
    debts = [found.debt for found in additions if not found.is_unchecked]
    # A failure that was mended is forgotten, so that it is told again if it comes back.
    kept = [
        debt for debt in told if not debt.fails or set(paths).isdisjoint(map(path_of, debt.members))
    ]
    turn.told[str(config.root)] = list(dict.fromkeys(kept + debts))
    functions = {member: Identity("") for debt in debts for member in debt.members}
    news = compare(Snapshot(functions, told), Snapshot(functions, debts)).new
    return [found for found in additions if found.is_unchecked or found.debt in news]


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
    ending = Ending(turn, store)
    ending.judge()
    findings, errors = _split(ending.additions)
    notice = wording.not_checked(errors, ending.problems, event.folder)
    faults = findings, ending.loosenings, event.folder
    is_red = bool(findings or ending.loosenings)
    turn.is_over = not is_red or turn.tries >= MAX_TRIES
    turn.tries = 0 if turn.is_over else turn.tries + 1
    for found in findings:
        turn.told.setdefault(str(found.root), []).append(found.debt)
    # Before the reply: a try that cannot be counted must not be asked for.
    store.save(turn)
    if not turn.is_over:
        return Reply(wording.sending_back(*faults, f"try {turn.tries} of {MAX_TRIES}"), notice)
    if is_red:
        notice = f"{wording.giving_up(*faults, MAX_TRIES)} {notice}".strip()
    return Reply(notice=notice)


def _split(additions: list[Addition]) -> tuple[list[Addition], list[Addition]]:
    """The findings, and what could not be checked."""
    errors = [found for found in additions if found.is_unchecked]
    return [found for found in additions if not found.is_unchecked], errors
