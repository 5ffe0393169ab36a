"""Timing two ways of doing one job, in alternation."""

import gc
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest.mock import patch

COMMAND = Path(sys.executable).with_name("ngram-nb")


@dataclass(frozen=True)
class Result:
    "What one job cost us and a peer. Less is better."

    work: str
    corpus: str
    peer: str
    unit: str
    ours: float
    theirs: float
    options: str = ""  # those that proved fastest for the peer


def seconds(job: Callable[[], object]) -> float:
    gc.collect()
    start = time.perf_counter()
    result = job()
    elapsed = time.perf_counter() - start
    del result  # freeing it is no part of the job
    return elapsed


def race(*jobs: Callable[[], object], rounds: int) -> list[float]:
    "The median seconds for each of `jobs`, which take turns."
    times = [[seconds(job) for job in jobs] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def fastest(job: Callable[[str], object], settings: Iterable[str]) -> str:
    "The one of `settings` with which `job` takes least time, in one try of each."
    return min(settings, key=lambda setting: seconds(partial(job, setting)))


def run(*command: object, source: Path | None = None, target: Path | None = None) -> None:
    with open(source or os.devnull, "rb") as stdin, open(target or os.devnull, "wb") as stdout:
        done = subprocess.run(
            list(map(str, command)), stdin=stdin, stdout=stdout, stderr=subprocess.PIPE
        )
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr.decode()}")


def peak_bytes(*command: object, source: Path | None = None, target: Path | None = None) -> int:
    "The most memory that `command` held. A small process starts it, as a child inherits a peak."
    program = (
        "import resource, subprocess as s, sys;"
        "s.run(sys.argv[2:], stdout=open(sys.argv[1], 'wb'), stderr=s.DEVNULL, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    arguments = map(str, [target or os.devnull, *command])
    with open(source or os.devnull, "rb") as stdin:
        peak = subprocess.check_output([sys.executable, "-c", program, *arguments], stdin=stdin)
    return int(peak) * (1 if sys.platform == "darwin" else 1024)


@contextmanager
def one_thread() -> Iterator[None]:
    with patch.dict(os.environ, NGRAM_NB_THREADS="1"):
        yield
