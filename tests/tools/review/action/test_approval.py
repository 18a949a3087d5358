import pytest

from pytest_gates.tools.review.approval import Api, approval_of

from github_samples import pull_request_event, review

HEAD, EARLIER = "a" * 40, "b" * 40
LABEL = "gates-approved"
APPROVED = review("writer", "APPROVED", HEAD)
COMMENT = review("writer", "COMMENTED", HEAD)


def approval(github, label=LABEL, **event):
    payload = pull_request_event(HEAD, **event)
    return approval_of("pull_request", payload, Api(github.url, "team/shop", "made-up"), label)


@pytest.mark.parametrize(
    ("reviews", "is_given"),
    [
        ([], False),
        ([APPROVED], True),
        ([APPROVED, COMMENT], True),
        ([review("writer", "CHANGES_REQUESTED", EARLIER), APPROVED], True),
        ([review("stranger", "APPROVED", HEAD), APPROVED | {"user": None}, APPROVED], True),
        ([COMMENT] * 100 + [APPROVED], True),
        ([APPROVED] + [COMMENT] * 99 + [review("writer", "CHANGES_REQUESTED", HEAD)], False),
        ([APPROVED, review("writer", "DISMISSED", HEAD)], False),
        ([review("writer", "APPROVED", EARLIER)], False),
        ([review("writer", "APPROVED", EARLIER), COMMENT], False),
        ([review("author", "APPROVED", HEAD)], False),
        ([review("reader", "APPROVED", HEAD)], False),
        ([review("robot[bot]", "APPROVED", HEAD)], False),
    ],
)
def test_which_reviews_approve(github, reviews, is_given):
    github.reviews = reviews
    found = approval(github)
    assert found.is_given == is_given
    assert "cannot be read" not in found.note


@pytest.mark.parametrize(
    ("action", "sender", "is_given"),
    [
        ("labeled", "writer", True),
        ("labeled", "author", False),
        ("labeled", "reader", False),
        ("labeled", "robot[bot]", False),
        ("synchronize", "writer", False),
        ("reopened", "writer", False),
    ],
)
def test_a_label_counts_only_as_it_is_added(github, action, sender, is_given):
    github.labels = [LABEL]
    assert approval(github, action=action, sender=sender).is_given == is_given


def test_a_label_that_was_taken_off_or_is_not_ours_does_not_count(github):
    assert not approval(github, action="labeled", sender="writer").is_given
    github.labels = [LABEL, "other"]
    assert not approval(github, "other", action="labeled", sender="writer").is_given
    assert not approval(github, "", action="labeled", sender="writer").is_given


@pytest.mark.parametrize("status", [403, 404, 500])
def test_an_api_that_fails_approves_nothing(github, status):
    github.reviews, github.status = [APPROVED], status
    found = approval(github)
    assert not found.is_given
    assert f"GitHub answered {status}" in found.note
