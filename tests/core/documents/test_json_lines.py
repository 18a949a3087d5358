import gzip

import pytest

from pytest_gates.core.documents.json_lines import read_records

LINE = '{"name": "René’s café"}\n'
RECORD = {"name": "René’s café"}


def records(tmp_path, data, **keywords):
    (tmp_path / "f").write_bytes(data)
    return [value for _, value in read_records(tmp_path / "f", "f", **keywords)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_every_encoding_gives_the_same_records(tmp_path, encoding, pack):
    assert records(tmp_path, pack((LINE * 30).encode(encoding))) == [RECORD] * 30


def test_a_late_line_may_have_another_encoding(tmp_path):
    data = LINE.encode() * 1000 + LINE.encode("cp1252") + LINE.encode()
    assert records(tmp_path, data) == [RECORD] * 1002


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_a_character_may_straddle_the_end_of_the_head(tmp_path, encoding, shift):
    text = "x" * shift + "😀理" * 200
    assert records(tmp_path, f'{{"a": "{text}"}}\n'.encode(encoding)) == [{"a": text}]


def test_a_log_cut_inside_a_character_keeps_its_whole_lines(tmp_path):
    problems = []
    data = LINE.encode() + '{"name": "理'.encode()[:-1]
    assert records(tmp_path, data, cut_off=problems) == [RECORD]
    assert [problem.line for problem in problems] == [2]
