"""The Linux source, 150 million tokens: in memory, within a gigabyte, and on Dask's workers."""

import filecmp
import shutil
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from distributed import Client, LocalCluster
from xopen import xopen

import ngram_nb as ng
from benchmarks import contests, jobs
from benchmarks.contests import ORDER, lmplz_command
from benchmarks.corpora import Corpus
from benchmarks.peers import kenlm_program
from benchmarks.timing import COMMAND, Result, peak_bytes, run, seconds

LIMIT, THEIR_LIMIT = "1GB", "1G"
THEIR_SIZES = THEIR_LIMIT, "4G", "12G"
CUTOFFS = [0, 0, 1]


class Cost(NamedTuple):
    seconds: float
    peak: float  # bytes


def _cost(output: Path, *command: object, **streams: Path) -> Cost:
    output.unlink(missing_ok=True)
    start = time.perf_counter()
    peak = peak_bytes(*command, **streams)
    return Cost(time.perf_counter() - start, peak)


def _median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.peak for cost in costs))


def fitting(corpus: Corpus) -> Iterator[Result]:
    "Whole processes, taking turns. Each of KenLM's takes minutes, and runs once."
    native, spilled, arpa, their_arpa, binary = map(
        corpus.file, ["ngram", "spilled.ngram", "arpa", "kenlm.arpa", "kenlm.bin"]
    )
    options = "--order", ORDER, "--tokenizer", "whitespace", "--scratch", native.parent
    for memory in ("9GB", "9MB"):  # compile the kernels of both ways
        run(COMMAND, "fit", corpus.held_out, *options, "--memory", memory, "-o", arpa)
    fit, held, stored, lmplz = [COMMAND, "fit", corpus.train, *options, "-o"], [], [], {}
    for size in THEIR_SIZES:
        held.append(_cost(native, *fit, native, "--memory", THEIR_SIZES[-1]))
        stored.append(_cost(spilled, *fit, spilled, "--memory", LIMIT))
        streams = {"source": corpus.train, "target": their_arpa}
        lmplz[size] = _cost(their_arpa, *lmplz_command(corpus, size), **streams)
    if not filecmp.cmp(native, spilled, shallow=False):
        raise AssertionError("The model that was fitted on disk is another model.")
    spilled.unlink()
    to_arpa = _cost(arpa, *fit, arpa, "--memory", LIMIT)
    arpa.unlink()
    build = _cost(binary, kenlm_program("build_binary"), their_arpa, binary)

    best, within = min(lmplz, key=lmplz.__getitem__), f"within {LIMIT}"
    for work, ours, size in [("", held, best), (f" {within}", stored, THEIR_LIMIT)]:
        (time_taken, peak), theirs = _median(ours), lmplz[size]
        result = partial(Result, corpus=corpus.name, options=f"-S {size}")
        times = {"ours": time_taken, "theirs": theirs.seconds + build.seconds}
        yield result(f"fit to a native file{work}", peer="lmplz + build_binary", unit="s", **times)
        peaks = {"ours": peak / 1e6, "theirs": theirs.peak / 1e6}
        yield result(f"peak memory of a fit{work}", peer="lmplz", unit="MB", **peaks)
    theirs, option = lmplz[THEIR_LIMIT], f"-S {THEIR_LIMIT}"
    times = to_arpa.seconds, theirs.seconds
    yield Result(f"fit to ARPA {within}", corpus.name, "lmplz", "s", *times, option)
    peaks = to_arpa.peak / 1e6, theirs.peak / 1e6
    yield Result(f"peak memory to ARPA {within}", corpus.name, "lmplz", "MB", *peaks, option)


def contests_on(corpus: Corpus) -> Iterator[Result]:
    yield from fitting(corpus)
    yield from contests.scoring(corpus)
    yield from jobs.scoring_a_file(corpus)
    yield from contests.loading(corpus, rounds=1)
    for suffix in ("ngram", "kenlm.arpa", "kenlm.bin"):  # 12 GB in all
        corpus.file(suffix).unlink()


@contextmanager
def _disk_watched(folder: Path) -> Iterator[Callable[[], int]]:
    "Gives a function for the most that the disk has grown by. Files without names count too."
    used, done = [shutil.disk_usage(folder).used], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            used.append(shutil.disk_usage(folder).used)

    threading.Thread(target=watch).start()
    try:
        yield lambda: max(used) - used[0]
    finally:
        done.set()


def _spent() -> tuple[float, int]:
    "This process's processor seconds, and the bytes that it has read and written."
    traffic = psutil.Process().io_counters()
    return time.process_time(), traffic.read_chars + traffic.write_chars


def _compressed_files(corpus: Corpus, folder: Path) -> list[Path]:
    paths = []
    with corpus.train.open("rb") as source:
        while lines := source.readlines(20_000_000):
            paths.append(folder / f"{len(paths):03}.txt.gz")
            with xopen(paths[-1], "wb") as file:
                file.write(b"".join(lines))
    return paths


def on_a_cluster(corpus: Corpus) -> dict[str, Any]:
    "What each part of a cluster spends on a folder of compressed files, from which to scale up."
    private = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=private
    )
    with (
        cluster,
        Client(cluster) as client,
        tempfile.TemporaryDirectory(dir=corpus.train.parent) as name,
    ):
        folder, models = Path(name), []
        paths = _compressed_files(corpus, folder)
        options = {"tokenizer": "whitespace", "cutoffs": CUTOFFS, "scratch": folder}
        fit = partial(ng.fit, order=ORDER, client=client, **options)
        fit(corpus.held_out)  # the workers load the engine
        before = [_spent(), *client.run(_spent).values()]
        with _disk_watched(folder) as most_scratch:
            wall = seconds(lambda: models.append(fit(paths)))
        after = [_spent(), *client.run(_spent).values()]
        compacting = seconds(lambda: models[0].compact().save(folder / "compact.ngram"))
        processor, traffic = (
            [new[part] - old[part] for old, new in zip(before, after, strict=True)]
            for part in (0, 1)
        )
        return {
            "cutoffs": CUTOFFS,
            "words": len(models[0].vocabulary),
            "ngrams": sum(models[0].sizes),
            "seconds": wall,
            "client_seconds": processor[0],
            "worker_seconds": sum(processor[1:]),
            "traffic_bytes": sum(traffic),
            "scratch_bytes": most_scratch(),
            "compacting_seconds": compacting,
            "compact_bytes": (folder / "compact.ngram").stat().st_size,
        }
