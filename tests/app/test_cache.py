"""The cache, the queue for heavy jobs, and how the two meet."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from nnviz.app.cache import Cache
from nnviz.app.host import HEAVY, host_for
from nnviz.app.jobs import Jobs
from nnviz.app.upload import Upload
from nnviz.basics.parallel import one_blas_thread
from nnviz.errors import InputError
from nnviz.limits import Limits, hosted_limits, local_limits


def is_kept(cache, owner, name):
    return cache.get(owner, name, lambda: None) is not None


def test_the_least_recently_used_goes_first():
    cache = Cache(25_000)
    for name in "a", "b", "a", "c":
        cache.get(None, name, lambda: np.zeros(10_000, np.uint8))
    cache.get(None, "too large", lambda: np.zeros(30_000, np.uint8))
    assert 20_000 < cache.bytes <= 25_000
    assert [is_kept(cache, None, name) for name in ("a", "c", "b")] == [True, True, False]


def test_an_entry_is_its_owners_alone_and_goes_with_them():
    cache = Cache(10_000)
    for owner in "ann", "bob", None:
        assert cache.get(owner, "run", lambda owner=owner: f"for {owner}") == f"for {owner}"
    cache.keep_only(lambda: {"bob"})
    assert [is_kept(cache, owner, "run") for owner in ("ann", "bob", None)] == [False, True, True]


def test_thirty_who_ask_at_once_share_one_computation():
    cache, asking, calls = Cache(10_000), threading.Semaphore(0), []

    def work():
        calls.append(1)
        assert all(asking.acquire(timeout=30) for _ in range(30))
        return "result"

    def ask(_):
        asking.release()
        return cache.get(None, "link", work)

    with ThreadPoolExecutor(30) as pool:
        assert set(pool.map(ask, range(30))) == {"result"}
    assert len(calls) == 1


def test_a_failure_is_not_kept():
    cache = Cache(10_000)
    with pytest.raises(ZeroDivisionError):
        cache.get(None, "a", lambda: 1 / 0)
    assert cache.get(None, "a", lambda: 2) == 2


def test_slots_go_in_order_and_the_waiting_know_their_place():
    jobs, order, places = Jobs(1), [], {}

    def job(name, queued):
        with jobs.slot(lambda place: (places.setdefault(name, place), queued.set())):
            order.append(name)

    with ThreadPoolExecutor(3) as pool, jobs.slot(print):
        for name in "abc":
            pool.submit(job, name, queued := threading.Event())
            assert queued.wait(30)
    assert order == ["a", "b", "c"]
    assert places == {"a": 1, "b": 2, "c": 3}


def test_leaving_the_queue_loses_no_slot():
    def leave(place):
        raise InterruptedError

    jobs = Jobs(1)
    with jobs.slot(leave), pytest.raises(InterruptedError), jobs.slot(leave):
        pass
    with jobs.slot(leave):  # it would raise if it had to wait
        pass


def test_a_job_does_not_wait_for_a_result_that_is_queued_behind_it():
    host, queued = host_for(Limits(max_jobs=1, hosted=True)), threading.Event()

    def behind():
        with host.jobs.slot(lambda place: queued.set()):
            return "second"

    with ThreadPoolExecutor(1) as pool, host.quiet_turn(HEAVY):
        pool.submit(host.cache.get, None, "both want it", behind)
        assert queued.wait(30)
        assert host.cache.get(None, "both want it", lambda: "first") == "first"


def test_blas_is_restored_when_another_visitor_is_the_last_to_finish():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    before, first, second = threads(), one_blas_thread(), one_blas_thread()
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as other:
        one.submit(first.__enter__).result()
        other.submit(second.__enter__).result()
        one.submit(first.__exit__, None, None, None).result()
        other.submit(second.__exit__, None, None, None).result()
        assert threads() == before


def test_a_packed_upload_is_smaller_and_the_same():
    content = b"0,0,0,255\n" * 10_000
    upload = Upload("a.csv", content)
    upload.pack()
    upload.pack()
    assert upload.nbytes < len(content) / 10
    assert upload.content == content


@pytest.mark.parametrize("limits", [hosted_limits, local_limits])
def test_the_environment_sets_either_kind_of_limits(limits, monkeypatch):
    monkeypatch.setenv("NNVIZ_MAX_SHARE_DAYS", "3")
    assert limits().max_share_days == 3
    monkeypatch.setenv("NNVIZ_MAX_JOBS", "lots")
    with pytest.raises(InputError, match="NNVIZ_MAX_JOBS is 'lots'"):
        limits()
