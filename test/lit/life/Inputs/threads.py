"""usage: threads.py LIBRARY"""

import ctypes
import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

library = ctypes.CDLL(sys.argv[1])
INPUTS = range(1, 9)
DOUBLES = [2 * value for value in INPUTS]


def twice(value):
    return library.twice(value)


with multiprocessing.get_context("fork").Pool(2) as processes:
    assert processes.map(twice, INPUTS) == DOUBLES
for _ in range(3):
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(twice, INPUTS)) == DOUBLES
