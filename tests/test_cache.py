"""Stored kernels run without the compiler. A cache that cannot hold them costs only time."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import errno, tempfile, warnings
warnings.simplefilter("always")
from numba.core import caching

def refuse(*_, **__):
    raise OSError(errno.{code}, "refused")

{place} = refuse
from ngram_nb.engine.kernels import scale, scramble
print(scale(scramble(1), 1))
"""


def run(program, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize(
    "place, code",
    [("caching.IndexDataCacheFile._save_data", "ENOSPC"), ("tempfile.TemporaryFile", "EROFS")],
    ids=["full", "read-only"],
)
def test_the_engine_works_and_says_what_to_set(tmp_path, place, code):
    done = run(PROGRAM.format(place=place, code=code), tmp_path)
    assert (done.stdout, done.stderr.count("Set NUMBA_CACHE_DIR")) == ("0\n", 1), done.stderr


def test_the_compiler_is_loaded_only_for_a_kernel_that_is_missing(tmp_path):
    stored = """
import sys
from ngram_nb.engine.kernels import scale, scramble
print(scale(-1, 10), "numba.np.linalg" in sys.modules)
"""
    missing = 'print(scramble(0), "numba.np.linalg" in sys.modules)'
    assert run(stored, tmp_path).stdout == "9 True\n"
    assert run(stored + missing, tmp_path).stdout == "9 False\n0 True\n"
