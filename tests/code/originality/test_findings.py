"""One rule gives each pair its level, and each family of copies is one finding."""

import random
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_gates.code import check_originality

from helpers import calls, copy

# Each has ten nodes, and no two are alike.
STEPS = [
    "    lease = pool.borrow(job.tenant, wait=PATIENCE)\n",
    "    budget = job.quota.remaining - lease.cost * job.weight\n",
    "    pool.journal.note(job.label, budget, urgent=True)\n",
    "    result = lease.worker.execute(job.payload, budget)[0]\n",
    "    pool.meter.charge(job.owner.account, result.seconds)\n",
    "    lease.release(reason=describe(result.state, job.kind))\n",
]
RANKS = [None, "info", "warn", "fail"]


def filler(word, lines=8):
    return "".join(f"    {word}{number}_{word * number}()\n" for number in range(lines))


def function(name, *parts):
    return f"def {name}(pool, job):\n{''.join(parts)}\n"


def findings(tree, *flags):
    return tree.report("--format", "json", *flags).json["findings"]


def level(tree):
    return next((found["status"] for found in findings(tree)), None)


@pytest.mark.parametrize(("steps", "expected"), [(1, None), (3, "info"), (4, "warn"), (6, "fail")])
def test_the_amount_shared_gives_the_level(tree, steps, expected):
    block = STEPS[:steps]
    tree.write(
        {"a.py": function("f", *block, filler("a", 30)), "b.py": function("g", filler("b"), *block)}
    )
    assert level(tree) == expected


def test_a_block_has_its_lines_and_may_be_interrupted(tree):
    interrupted = [*STEPS[:3], "    assert budget\n", *STEPS[3:]]
    tree.write(
        {
            "a.py": function("f", *STEPS, filler("a")),
            "b.py": function("g", filler("b"), *interrupted),
        }
    )
    [found] = findings(tree)
    places = [(place["id"], place["line"], place["end_line"]) for place in found["functions"]]
    assert (found["status"], found["rule"]) == ("fail", "pasted-block")
    assert places == [("a.py::f", 2, 7), ("b.py::g", 10, 16)]


@settings(max_examples=25)
@given(st.permutations(range(8)))
def test_a_closer_copy_never_gets_a_milder_level(tmp_path_factory, order):
    root = tmp_path_factory.mktemp("project")
    original = [*STEPS, filler("x", 1), filler("y", 1)]
    (root / "a.py").write_text(function("f", *original))
    edited = [f"    raise Other{number}\n" for number in range(8)]
    ranks = []
    for position in order:
        edited[position] = original[position]
        (root / "b.py").write_text(function("g", *edited))
        found = check_originality(root=root).data["findings"]
        ranks.append(RANKS.index(found[0]["status"] if found else None))
    assert ranks == sorted(ranks)
    assert ranks[-1] == RANKS.index("fail")


def test_other_code_has_no_say_in_the_level_of_a_pair(tmp_path):
    chance = random.Random(3)
    sources = {}
    for name in "abcdef":
        steps = [step for step in STEPS if chance.random() < 0.85]
        sources[name] = function(name, filler(name, chance.randrange(6)), *steps)

    def failing(names):
        root = tmp_path / "".join(names)
        root.mkdir()
        for name in names:
            (root / f"{name}.py").write_text(sources[name])
        found = check_originality(root=root).data["findings"]
        return {
            place["id"] for one in found if one["status"] == "fail" for place in one["functions"]
        }

    in_pairs = set().union(*map(failing, combinations(sources, 2)))
    assert in_pairs == failing(sources) != set()


def test_whole_copies_and_a_block_of_them_are_one_finding(tree):
    files = {"a.py": function("f", *STEPS), "b.py": function("g", *STEPS)}
    tree.write({**files, "c.py": function("h", filler("c", 20), *STEPS)})
    assert tree.findings() == [("fail", ["a.py::f", "b.py::g", "c.py::h"])]


def test_what_init_accepts_is_green(tree):
    tree.write(
        {
            "a.py": function("f", *STEPS),
            "b.py": function("g", *STEPS[:3], filler("b", 1), *STEPS[3:]),
            "c.py": function("h", filler("c", 3), *STEPS, filler("d", 2)),
        }
    )
    tree.gates("init")
    assert tree.gates("check").code == 0


def test_the_greatest_saving_comes_first_and_top_counts_every_kind(tree):
    tree.write(
        {
            "small.py": copy("one") + copy("two"),
            "long.py": calls("three", 30) + calls("four", 30, ["last"] * 9),
            "block.py": function("f", *STEPS, filler("a")) + function("g", filler("b"), *STEPS),
        }
    )
    found = findings(tree)
    assert [(one["functions"][0]["path"], one["saved_lines"]) for one in found] == [
        ("long.py", 30),
        ("block.py", 6),
        ("small.py", 5),
    ]
    assert findings(tree, "--top", 2) == found[:2]
    assert tree.report("--top", 2, "--strict").code == 1


ARCHIVE = """
def close_ticket(desk, ticket_id):
    ticket = desk.lookup_ticket(ticket_id)
    if not ticket.ticket_is_open:
        raise TicketClosed(f"ticket {ticket_id} is closed")
    for watcher in desk.ticket_watchers:
        notify_ticket(watcher, ticket.ticket_title, ticket_state="done")
    ticket.ticket_closed_at = clock()
    desk.store_ticket(ticket, audit_ticket("ticket closed", ticket.ticket_owner))
    return [summary.ticket_code for summary in desk.ticket_backlog if summary.ticket_due]
"""


def test_a_long_chain_less_its_last_branch_is_a_copy_and_no_block(tree):
    for name, length in (("a", 300), ("b", 299)):
        branches = [f"    elif job.is_{n}:\n        pool.put(job, {n})\n" for n in range(length)]
        tree.write({f"{name}.py": function(name, "    if job.idle:\n        return\n", *branches)})
    out = tree.report().out
    assert "fail: 2 similar functions" in out
    assert "differs in 1 extra statement" in out


def test_one_word_swapped_throughout_fails(tree):
    swapped = ARCHIVE.replace("ticket", "incident").replace("Ticket", "Incident")
    assert level(tree.write({"a.py": ARCHIVE, "b.py": swapped})) == "fail"


def test_parameters_that_became_attributes_fail(tree):
    plain = function("f", *STEPS, "    return result, budget\n")
    method = plain.replace("(pool, job)", "(self)").replace("pool.", "self.pool.")
    lines = method.replace("job.", "self.job.", 3).splitlines()
    tree.write({"a.py": plain, "b.py": "class Runner:\n    " + "\n    ".join(lines)})
    assert level(tree) == "fail"


@pytest.mark.parametrize(("fields", "expected"), [(3, None), (10, "info"), (20, "fail")])
def test_pasted_fields_of_a_class(tree, fields, expected):
    body = "".join(f"    field_{number}: str\n" for number in range(fields))
    tree.write({"a.py": f"class Buyer:\n{body}", "b.py": f"class Seller:\n{body}"})
    assert level(tree) == expected


def table(name, word):
    rows = ", ".join(f"'{word}{number}': '{number}{word}'" for number in range(3, 40))
    return f"def {name}(key):\n    rows = {{{rows}}}\n    return rows.get(key)\n"


def test_lookup_tables_fail_only_with_the_same_values(tree):
    assert level(tree.write({"a.py": table("f", "port"), "b.py": table("g", "port")})) == "fail"
    unrelated = ", ".join(f"'{'k' * size}': '{'v' * size}'" for size in range(3, 40))
    other = f"def g(key):\n    rows = {{{unrelated}}}\n    return rows.get(key)\n"
    assert level(tree.write({"b.py": other})) == "warn"


@pytest.mark.parametrize(
    "module",
    [
        f"__all__ = {[f'Name{number}' for number in range(90)]}\n",
        "".join(f"FORMAT_{number} = 'd.m.{number}'\n" for number in range(30)),
    ],
    ids=["exports", "settings"],
)
def test_declarations_are_no_copies(tree, module):
    assert findings(tree.write({"a.py": module, "b.py": module})) == []


def test_a_block_twice_in_one_function_only_warns(tree):
    [found] = findings(tree.write({"a.py": function("f", *STEPS, filler("a"), *STEPS)}))
    assert (found["status"], [place["line"] for place in found["functions"]]) == ("warn", [2, 16])


@pytest.mark.parametrize("key", ["edited", "blocks"])
@pytest.mark.parametrize("setting", ["off", "info", "warn"])
def test_the_settings_cap_the_levels(tree, key, setting):
    other = "blocks" if key == "edited" else "edited"
    edited = function("g", *STEPS, "    return [job, pool]\n", filler("b", 1))
    tree.write({"a.py": function("f", *STEPS), "b.py": edited})
    tree.write({"gates.toml": f'[originality]\nwarn = 0.9\n{other} = "off"\n{key} = "{setting}"\n'})
    assert level(tree) == (None if setting == "off" else setting)


@pytest.mark.parametrize("callee", ["same", "own{}"])
def test_a_crowd_is_one_finding_whatever_the_cache_holds(tree, callee):
    crowd = [calls(f"f{number}", 30, [callee.format(number)]) for number in range(150)]
    findings(tree.write({"a.py": "".join(crowd[:-1])}))
    [found] = findings(tree.write({"a.py": "".join(crowd)}))
    assert (found["status"], len(found["functions"])) == ("fail", 150)
    assert findings(tree, "--no-cache") == [found]


@pytest.mark.parametrize("kept", [slice(None), slice(1, None), slice(0, None, 5)])
def test_an_edit_beside_or_in_a_crowd_gives_what_a_cold_run_does(tree, kept):
    crowd = [calls(f"f{number}", 30, [f"other{number}"]) for number in range(150)]
    findings(tree.write({"a.py": "".join(crowd)}))
    tree.write({"a.py": "".join(crowd[kept]), "b.py": copy("one") + copy("two")})
    assert findings(tree) == findings(tree, "--no-cache")
    assert sorted(len(found["functions"]) for found in findings(tree)) == [2, len(crowd[kept])]


def test_the_summary_gives_the_share_of_lines_that_are_duplicated(tree):
    tree.write({"a.py": copy("one") + copy("two") + calls("f", 10)}).gates("init")
    assert "50.0% of lines duplicated" in tree.gates("check").out
