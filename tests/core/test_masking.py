import pytest

from pytest_gates.core.masking import mask, mask_data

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
        ("GITHUB_TOKEN=", TAIL, ""),
        ('{"token": "', TAIL, '"}'),
        ("Authorization: Basic ", TAIL + "==", ""),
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


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Password: 12 characters minimum",
            "Secret: 32 random bytes",
            "Password: argon2id",
            "pwd=/srv/app",
        ),
        *(
            "Send the bearer access_token",
            "bearer authentication/authorization",
            "Bearer YOUR_TOKEN",
        ),
        *("require_password=true", "api_key=os.getenv('K')", "Reject password= in query strings"),
    ],
)
def test_talk_of_secrets_is_no_secret(text):
    assert mask(text) == text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("password   = hunter2", "password   = [masked]"),
        ("redis://:s3cretpw9@host", "redis://:[masked]@host"),
        ('password="hunter2', "password=[masked]"),
        ("password=abc&def;ghi, then", "password=[masked], then"),
        ("?password=abc&user=ann", "?password=[masked]&user=ann"),
        ("password: 123456", "password: [masked]"),
    ],
)
def test_a_password_is_masked_whole(text, masked):
    assert mask(text) == masked
