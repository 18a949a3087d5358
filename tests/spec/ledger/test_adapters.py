from spec_samples import TOKEN, under_one_key


def test_show_keeps_observations_out_of_the_requirements(tree):
    under_one_key(("[from-code] seen\x1b[2J", "repo_fact"), ("decided", "inference")).save(
        "ledger.yaml"
    )
    shown = tree.gates("ledger", "show", "--format=json").json
    assert ([entry["value"] for entry in shown["requirements"]], len(shown["observations"])) == (
        ["decided"],
        1,
    )
    assert tree.gates("ledger", "show").out.endswith(
        "not requirements:\n  goal/k: [from-code] seen\\x1b[2J\n"
    )
    assert tree.gates("ledger", "why", "goal", "other").code == 2


def test_the_fixture_is_the_projects_ledger_and_tells_of_masking(tree, pytester):
    under_one_key(("a", "user_goal")).save("ledger.yaml")
    before = tree.read("ledger.yaml")
    test = f"""
        def test_it(ledger):
            ledger.assert_complete()
            ledger.add("goal", "token", "{TOKEN}", source="inference")
    """
    tree.write({"gates.toml": "[spec]\nsections = ['goal']\n", "test_it.py": test})
    result = pytester.runpytest("--no-gates")
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(
        ["gates: test_it.py::test_it: masked what looks like a GitHub token in goal/token"]
    )
    assert tree.read("ledger.yaml") == before


def test_a_blank_section_is_refused_and_an_unknown_one_is_pointed_out(tree):
    blank = tree.gates("ledger", "add", " ", "k", "v", "--source=inference")
    assert blank.code == 2
    assert "section is ''" in blank.err
    assert "Traceback" not in blank.err
    misspelt = ("ledger", "add", "gaol", "k", "v", "--source=inference")
    assert "did you mean 'goal'" in tree.gates(*misspelt).err
    assert "new section" not in tree.gates(*misspelt).err


def test_why_gives_each_entry_with_its_line_and_standing(tree):
    tree.gates("ledger", "add", "goal", "k", "guess", "--source=inference", "--rationale=Likely")
    tree.gates("ledger", "add", "goal", "k", "[from-code] seen", "--source=repo_fact")
    tree.gates("ledger", "settle", "goal", "k", "chosen")

    lines = tree.gates("ledger", "why", "goal", "K").out.splitlines()

    assert lines[:4] == [
        "line 4: guess",
        "  inference, model_inferred, confidence 0.5",
        "  weak; superseded by user_goal 'chosen', which a person decided later",
        "  rationale: Likely",
    ]
    assert "  observed; context only, which decides nothing" in lines
    assert lines[-1] == "  confirmed; in force"
