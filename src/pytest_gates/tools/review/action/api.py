"""The questions that the action asks GitHub. All only read, as a fork's token can do no more."""

import json
from http import HTTPStatus
from http.client import HTTPException
from itertools import count
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import Request, urlopen

from pytest_gates.core.errors import GatesError

_PAGE_SIZE = 100
_TIMEOUT_SECONDS = 30


class _NotFound(GatesError):
    """GitHub knows no such thing, or hides it from this token."""


class Api(NamedTuple):
    url: str
    repository: str
    token: str

    def reviews(self, number: int) -> list[dict[str, Any]]:
        """A pull request's reviews, the oldest first."""
        reviews: list[dict[str, Any]] = []
        for page in count(1):
            listed = self._get(f"pulls/{number}/reviews?per_page={_PAGE_SIZE}&page={page}")
            reviews += listed
            if len(listed) < _PAGE_SIZE:
                break
        return reviews

    def labels(self, number: int) -> list[str]:
        """A pull request's labels now. A job that is run again has those of its first run."""
        return [label["name"] for label in self._get(f"pulls/{number}")["labels"]]

    def may_write(self, login: str) -> bool:
        try:
            answer = self._get(f"collaborators/{quote(login, safe='')}/permission")
        except _NotFound:
            return False
        # GitHub gives the role `maintain` as write, and `triage` as read.
        return answer["permission"] in ("admin", "write")

    def _get(self, path: str) -> Any:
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
