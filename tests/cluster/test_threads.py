import os
import threading
import time
from concurrent.futures import CancelledError, ThreadPoolExecutor

import numpy as np
import pytest

from segmentry import sweep
from segmentry.cluster.threads import parallel_map, stop_if_abandoned, thread_count

DIGEST = """
import hashlib, threading, numpy as np
from segmentry.cluster import lloyd
from segmentry.cluster.search import settle, sweep
from segmentry.cluster.variants import VARIANTS, fit_variant

threads, assign = set(), lloyd.assign
lloyd.assign = lambda *given: threads.add(threading.get_ident()) or assign(*given)

def digest():
    fits = []
    for shape in (140_000, 3), (40_000, 8):
        X = np.random.default_rng(0).lognormal(size=shape)
        fits += [*sweep(X, [2, 7]).values(), sweep(X, [20], swaps=False)[20], settle(X, X[:5])]
    fits += [fit_variant(name, X[:9000], 3) for name in VARIANTS]
    parts = [np.asarray(part).tobytes() for f in fits for part in (f.centers, f.labels, f.wcss)]
    return hashlib.sha256(b"".join(parts)).hexdigest()

found = digest()
print(len(threads), found)
"""


@pytest.mark.skipif(thread_count() < 2, reason="There is no second thread on one core")
def test_results_are_bit_identical_on_one_and_two_threads(python):
    one, two = (python(DIGEST, NUMBA_NUM_THREADS=count).split() for count in (1, 2))
    assert one[0] == "1"
    assert int(two[0]) >= 2
    assert one[1] == two[1]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="Only Linux has CPU affinity")
def test_the_thread_count_follows_affinity(python):
    script = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from segmentry.cluster.threads import thread_count
print(thread_count())
"""
    assert python(script, NUMBA_NUM_THREADS=8) == "1"


@pytest.mark.skipif(not hasattr(os, "fork"), reason="There is no fork here")
def test_a_forked_child_fits_like_its_parent(python):
    script = """
import multiprocessing, numpy as np
from segmentry import sweep
X = np.random.default_rng(0).random((80_000, 3))
def wcss(_):
    return [fit.wcss for fit in sweep(X, [3, 4]).values()]
before = wcss(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(wcss, range(2)) == [before, before])
"""
    assert python(script) == "True"


def test_calls_from_several_threads_do_not_disturb_each_other(cloud):
    X = cloud(70_000, 3)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: sweep(X, [3, 6])[6].centers, range(4)))
    assert all(np.array_equal(centers, sweep(X, [6])[6].centers) for centers in found)


def test_maps_nest_and_keep_their_order():
    table = parallel_map(lambda a: parallel_map(lambda b: a * b, range(30)), range(30))
    assert table == np.outer(range(30), range(30)).tolist()


@pytest.mark.skipif(thread_count() < 2, reason="There is no helper on one core")
def test_ctrl_c_stops_the_helpers_in_the_middle_of_their_items():
    working, stopped = threading.Event(), threading.Event()

    def item(_):
        if threading.current_thread() is threading.main_thread():
            assert working.wait(30)
            raise KeyboardInterrupt
        working.set()
        try:
            for _ in range(3000):
                stop_if_abandoned()
                time.sleep(0.01)
        except CancelledError:
            stopped.set()

    with pytest.raises(KeyboardInterrupt):
        parallel_map(item, range(thread_count() + 1))
    assert stopped.wait(30)
    assert parallel_map(abs, range(-9, 0)) == list(range(9, 0, -1))


def test_an_error_in_any_item_reaches_the_caller():
    for bad in range(6):
        with pytest.raises(ZeroDivisionError):
            parallel_map(lambda item, bad=bad: 1 / (item - bad), range(6))
