import pytest

from pytest_gates.base.masking import mask, mask_data

# Built from parts, so that no scanner takes this file for a leak.
TAIL = "A1b2C3d4E5f6G7h8I9j0K1l2"


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("Authorization: Bearer ", TAIL, ""),
        ("use ", "sk-" + "proj-" + TAIL, " here"),
        ("key=", "AIza" + TAIL, "&x"),
        ("", "ghp_" + TAIL, "."),
        ("", "github_pat_" + TAIL, ""),
        ("id ", "AKIA" + TAIL.upper()[:16], ""),
        ("", f"eyJ{TAIL}.eyJ{TAIL}.{TAIL}", ""),
        ("DB_PASSWORD=", "letmein", " next"),
        ("password = ", "'two words'", ""),
        ("Password: ", "hunter2", ""),
        ('{"password": ', '"letmein"', "}"),
        ("postgres://me:", "letmein", "@db/x"),
    ],
)
def test_a_credential_is_masked(before, secret, after):
    masked = mask(before + secret + after)
    assert masked == f"{before}[masked]{after}" == mask(masked)


@pytest.mark.parametrize(
    "text",
    [
        "Use bearer authentication with a bearer token.",
        "A task-management-and-risk-assessment tool with sk-learn",
        "The password: must be long. Reset the password daily.",
        "password=${DB_PASSWORD} or password=<yours> or password=$PASSWORD",
        "if password == other",
        "See https://example.com:8080/a@b",
    ],
)
def test_talk_about_credentials_is_left_alone(text):
    assert mask(text) == text


def test_data_is_masked_by_key_too():
    assert mask_data([{"api_key": "abc", "password": "at least 12 letters"}]) == [
        {"api_key": "[masked]", "password": "at least 12 letters"}
    ]
