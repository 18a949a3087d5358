"""The questions that the hook asks after an edit."""

from helpers import BOTH_GATES

LOADER = """
def {name}(path, defaults):
    text = Path(path).read_text(encoding="utf-8")
    settings = dict(defaults, **json.loads(text))
    settings["home"] = Path(settings["home"]).expanduser()
    return {ending}
"""


def test_a_question_is_asked_once_in_a_session_and_holds_up_no_stop(tree, agent):
    old = LOADER.format(name="load_user", ending="settings")
    twin = LOADER.format(name="load_site", ending="Site(sorted(settings), strict=True)")
    tree.write({"pyproject.toml": BOTH_GATES, "src/user.py": old, "src/site.py": twin})
    tree.gates("init")
    tree.commit()
    fixed = old.replace("utf-8", "utf-8-sig")

    agent.start()
    told = agent.write("src/user.py", fixed)
    assert "src/user.py:3: does this edit of load_user belong in load_site (src/site.py:3)" in told
    assert '| text = Path(path).read_text(encoding="utf-8")' in told
    assert agent.write("src/user.py", fixed + "\n") == {}
    assert agent.stop() == {}

    tree.write({"src/user.py": old})
    agent.start()
    assert agent.write("src/user.py", fixed) == {}
