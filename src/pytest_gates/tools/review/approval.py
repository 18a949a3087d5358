"""Whether a person has approved the very commit that is reviewed, as GitHub tells it."""

import json
from collections.abc import Iterator
from http import HTTPStatus
from http.client import HTTPException
from itertools import count
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from pytest_gates.core.errors import GatesError

Json = dict[str, Any]

# A comment, or a review that is not submitted yet, leaves the reviewer's last decision standing.
_DECISIONS = ("APPROVED", "CHANGES_REQUESTED", "DISMISSED")
_PAGE_SIZE = 100
_TIMEOUT_SECONDS = 30


class Approval(NamedTuple):
    """`note` says who gave it, or how to get it."""

    is_given: bool
    note: str


class _NotFound(GatesError):
    """GitHub knows no such thing, or hides it from this token."""


class Api(NamedTuple):
    """The way to GitHub. It only reads, as a fork's token can do no more."""

    url: str
    repository: str
    token: str

    def get(self, path: str) -> Any:
        request = Request(f"{self.url}/repos/{self.repository}/{path}")
        request.add_header("Accept", "application/vnd.github+json")
        request.add_unredirected_header("Authorization", f"Bearer {self.token}")
        try:
            with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
                return json.load(response)
        except HTTPError as error:
            error.close()
            kind = _NotFound if error.code == HTTPStatus.NOT_FOUND else GatesError
            raise kind(f"GitHub answered {error.code} for {path}") from error
        except (OSError, HTTPException, json.JSONDecodeError) as error:
            raise GatesError(f"GitHub gave no usable answer for {path}: {error}") from error


def approval_of(event_name: str, payload: Json, api: Api, label: str) -> Approval:
    """`payload` is GitHub's JSON for the event that started the workflow."""
    if event_name == "merge_group":
        return Approval(True, "Taken as approved: a queued pull request has passed its checks.")
    pull_request = payload.get("pull_request")
    if not pull_request:
        return Approval(False, "Only a pull request can be approved, and this run is not of one.")
    commit = pull_request["head"]["sha"][:7]
    try:
        if _adds_label(payload, api, label) and _may_approve(payload["sender"], pull_request, api):
            sender = payload["sender"]["login"]
            return Approval(True, f"{sender} approved {commit} with the label {label}.")
        for reviewer in _approvers(pull_request, api):
            if _may_approve(reviewer, pull_request, api):
                return Approval(True, f"{reviewer['login']} approved {commit} in a review.")
    except GatesError as error:
        needs = "The job needs the permission `pull-requests: read`."
        return Approval(False, f"Not approved, as the approvals cannot be read: {error}. {needs}")
    how = f"Not approved. A person who may write, other than the author, can approve {commit}"
    or_label = f", or add the label {label} (remove it first, if it is there)" if label else ""
    return Approval(False, f"{how} in a review{or_label}.")


def _adds_label(payload: Json, api: Api, label: str) -> bool:
    """A label outlives a push, and only the event that adds it says which commit was meant."""
    if payload.get("action") != "labeled":
        return False
    added = payload["label"]["name"]
    if added.casefold() != label.casefold():
        return False
    # A job that is run again has the labels of its first run in its payload.
    labels_now = api.get(f"pulls/{payload['pull_request']['number']}")["labels"]
    return any(present["name"] == added for present in labels_now)


def _approvers(pull_request: Json, api: Api) -> Iterator[Json]:
    """Those whose last decision is to approve the current commit."""
    number = pull_request["number"]
    last_decisions = {}  # GitHub lists the oldest review first.
    for page in count(1):
        listed = api.get(f"pulls/{number}/reviews?per_page={_PAGE_SIZE}&page={page}")
        for review in listed:
            # A deleted account's review has no user.
            if review["user"] and review["state"] in _DECISIONS:
                last_decisions[review["user"]["id"]] = review
        if len(listed) < _PAGE_SIZE:
            break

    for review in last_decisions.values():
        if review["state"] == "APPROVED" and review["commit_id"] == pull_request["head"]["sha"]:
            yield review["user"]


def _may_approve(user: Json, pull_request: Json, api: Api) -> bool:
    if user["type"] != "User" or user["id"] == pull_request["user"]["id"]:
        return False
    try:
        answer = api.get(f"collaborators/{quote(user['login'], safe='')}/permission")
    except _NotFound:
        return False
    # GitHub gives the role `maintain` as write, and `triage` as read.
    return answer["permission"] in ("admin", "write")
