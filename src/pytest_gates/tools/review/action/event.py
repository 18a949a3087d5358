"""What started a workflow, and the commit that its change is reviewed against."""

from pathlib import Path
from typing import Any, NamedTuple

from pytest_gates.core.errors import GatesError
from pytest_gates.core.git.queries import head_and_parents, is_shallow


class Event(NamedTuple):
    """`ref` is the branch or tag that the workflow runs on, and `payload` is GitHub's JSON."""

    name: str
    ref: str
    payload: dict[str, Any]

    @property
    def pull_request(self) -> dict[str, Any] | None:
        return self.payload.get("pull_request")


def base_of(event: Event, folder: Path) -> str | None:
    """What to review the checkout against. None on the default branch, where it is too late."""
    if event.name == "pull_request_target":
        raise GatesError(
            "pull_request_target would run a pull request's code with a token that may write; "
            "use pull_request"
        )
    if _is_on_default_branch(event):
        return None
    if is_shallow(folder):
        raise GatesError("the checkout is shallow; give actions/checkout `fetch-depth: 0`")
    if event.pull_request:
        return _base_of_pull_request(event.pull_request, folder)
    if event.name == "merge_group":
        return str(event.payload["merge_group"]["base_sha"])
    # Not a push's `before`: a second push would then hide what the first let in.
    return f"refs/remotes/origin/{event.payload['repository']['default_branch']}"


def _is_on_default_branch(event: Event) -> bool:
    if event.pull_request:
        return False
    if event.name == "schedule":
        return True
    return event.ref == f"refs/heads/{event.payload['repository']['default_branch']}"


def _base_of_pull_request(pull_request: dict[str, Any], folder: Path) -> str:
    """An approval is of one commit, so the checkout must be that commit or GitHub's merge of it."""
    head = pull_request["head"]["sha"]
    checkout, *parents = head_and_parents(folder)
    if checkout == head:
        return f"refs/remotes/origin/{pull_request['base']['ref']}"
    # The payload's `base.sha` may be older than the commit that the merge was made on.
    if parents[1:] == [head]:
        return parents[0]
    raise GatesError(
        f"the checkout is neither the pull request's commit {head[:7]} nor a merge of it; "
        "leave out the `ref` of actions/checkout, or run again if a push came in between"
    )
