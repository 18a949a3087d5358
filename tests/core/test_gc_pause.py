import gc

import pytest

from pytest_gates.core.gc_pause import without_collection


@pytest.fixture(autouse=True)
def _collector_restored():
    yield
    gc.enable()


@pytest.mark.parametrize("collecting", [True, False])
def test_pauses_that_overlap_as_in_two_threads_leave_the_collector_as_found(collecting):
    if not collecting:
        gc.disable()
    first, second = without_collection(), without_collection()
    first.__enter__()
    second.__enter__()
    assert not gc.isenabled()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.isenabled() == collecting
