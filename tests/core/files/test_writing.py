import os
import time
from concurrent.futures import ThreadPoolExecutor

from pytest_gates.core.files.writing import locked, write_file


def test_writers_take_turns_and_leave_no_litter(tmp_path):
    path = tmp_path / "count"
    path.write_text("0")

    def add_one(_):
        with locked(path, "count"):
            count = int(path.read_text())
            time.sleep(0.005)
            write_file(path, str(count + 1).encode(), "count")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(12)))
    assert (path.read_text(), list(tmp_path.iterdir())) == ("12", [path])


def test_the_next_write_deletes_the_draft_of_a_killed_one(tmp_path):
    others = [".a.txt.mine.tmp", ".b.txt.0123456789ab.tmp"]
    for name in (".a.txt.0123456789ab.tmp", *others):
        (tmp_path / name).write_text("half")
    write_file(tmp_path / "a.txt", b"whole", "a.txt")
    assert sorted(os.listdir(tmp_path)) == [*others, "a.txt"]


def test_a_writer_whose_draft_another_deleted_writes_again(tmp_path, monkeypatch):
    path = tmp_path / "a.txt"

    def let_another_finish(_):
        monkeypatch.undo()
        write_file(path, b"other", "a.txt")

    monkeypatch.setattr(os, "fsync", let_another_finish)
    write_file(path, b"mine", "a.txt")
    assert (path.read_bytes(), os.listdir(tmp_path)) == (b"mine", ["a.txt"])
