"""Whether a person has approved the very commit that is reviewed."""

from typing import Any, NamedTuple

from pytest_gates.core.errors import GatesError
from pytest_gates.tools.review.action.api import Api
from pytest_gates.tools.review.action.event import Event

# A comment, or a review that is not submitted yet, leaves the reviewer's last decision standing.
_DECISIONS = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")


class Approval(NamedTuple):
    """`note` says who gave it, or how to get it."""

    is_given: bool
    note: str


def approval_of(event: Event, api: Api, label: str) -> Approval:
    if event.name == "merge_group":
        return Approval(True, "Taken as approved: a queued pull request has passed its checks.")
    pull_request = event.pull_request
    if not pull_request:
        return Approval(False, "Only a pull request can be approved, and this run is not of one.")
    commit = pull_request["head"]["sha"][:7]
    try:
        if _is_labelled(event, pull_request, api, label):
            sender = event.payload["sender"]["login"]
            return Approval(True, f"{sender} approved {commit} with the label {label}.")
        for reviewer in _approvers(pull_request, api):
            if _may_approve(reviewer, pull_request, api):
                return Approval(True, f"{reviewer['login']} approved {commit} in a review.")
    except GatesError as error:
        needs = "The job needs the permission `pull-requests: read`."
        return Approval(False, f"Not approved, as the approvals cannot be read: {error}. {needs}")
    return Approval(False, _how_to_approve(commit, label))


def _is_labelled(event: Event, pull_request: dict[str, Any], api: Api, label: str) -> bool:
    """A label outlives a push, and only the event that adds it says which commit was meant."""
    if event.payload.get("action") != "labeled":
        return False
    added = event.payload["label"]["name"]
    if added.casefold() != label.casefold():
        return False
    is_still_there = added in api.labels(pull_request["number"])
    return is_still_there and _may_approve(event.payload["sender"], pull_request, api)


def _approvers(pull_request: dict[str, Any], api: Api) -> list[dict[str, Any]]:
    """Those whose last decision is to approve the current commit."""
    last_decisions = {
        review["user"]["id"]: review
        for review in api.reviews(pull_request["number"])
        # A deleted account's review has no user.
        if review["user"] and review["state"] in _DECISIONS
    }
    return [
        review["user"]
        for review in last_decisions.values()
        if review["state"] == "APPROVED" and review["commit_id"] == pull_request["head"]["sha"]
    ]


def _may_approve(user: dict[str, Any], pull_request: dict[str, Any], api: Api) -> bool:
    is_other_person = user["type"] == "User" and user["id"] != pull_request["user"]["id"]
    return is_other_person and api.may_write(user["login"])


def _how_to_approve(commit: str, label: str) -> str:
    how = f"Not approved. A person who may write, other than the author, can approve {commit}"
    if not label:
        return f"{how} in a review."
    return f"{how} in a review, or add the label {label} (remove it first, if it is there)."
