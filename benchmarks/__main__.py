"""Run the benchmarks, print the figures, and store them in results.json for the site.

python -m benchmarks [PART...]

The parts are contests, jobs, large, steps, shipping, learners, networks, features, speech and
indexes.

`jobs` and `steps` use the models that `contests` leaves.
"""

import compileall
import json
import os
import platform
import re
import sys
from collections.abc import Iterator
from dataclasses import asdict
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from types import ModuleType
from typing import Any

import ngram_nb as ng
from benchmarks import (
    contests,
    corpora,
    features,
    indexes,
    jobs,
    large,
    neural,
    shipping,
    speech,
    stepping,
)
from benchmarks.timing import Result

RESULTS = Path(__file__).with_name("results.json")


def machine() -> str:
    listing = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    packages = ", ".join(
        f"{name} {version(name)}"
        for name in ("numpy", "numba", "torch", "kenlm", "markovify", "nltk")
    )
    processor = named[1] if named else platform.machine()
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"{os.cpu_count()} cores of {processor}, {system}, {packages}"


def _report(results: Iterator[Result]) -> list[dict[str, Any]]:
    rows = []
    for result in results:
        rows.append(asdict(result))
        costs = f"{result.ours:9.3g} against {result.theirs:9.3g} {result.unit} ({result.peer})"
        ratio = result.theirs / result.ours
        print(f"{result.corpus:9}{result.work:33}{ratio:9.2f}x {costs}", result.options, flush=True)
    return rows


def _entered(part: ModuleType, inputs: list[corpora.Corpus]) -> Iterator[Result]:
    for corpus in inputs:
        for contest in part.ALL if corpus.name in corpora.NAMES else part.ON_EVERY_CORPUS:
            yield from contest(corpus)


def run_contests() -> dict[str, Any]:
    inputs = list(map(corpora.prepare, ("names", *corpora.WORD_CORPORA)))
    tokens = {corpus.name: corpus.count_tokens() for corpus in inputs}
    return {"contests": _report(_entered(contests, inputs)), "tokens": tokens}


def run_jobs() -> dict[str, Any]:
    return {"jobs": _report(_entered(jobs, list(map(corpora.prepare, corpora.WORD_CORPORA))))}


def run_large() -> dict[str, Any]:
    corpus = corpora.prepare(corpora.LARGE)
    cluster = large.on_a_cluster(corpus) | {"tokens": corpus.count_tokens()}
    print(cluster, flush=True)
    return {"large": _report(large.contests_on(corpus)), "cluster": cluster}


def run_steps() -> dict[str, Any]:
    steps = (stepping.stepping(corpora.prepare(name)) for name in corpora.NAMES)
    return {"steps": _report(chain(*steps, stepping.completing(corpora.prepare("gcide"))))}


def run_speech() -> dict[str, Any]:
    rows = list(speech.decoding())
    for row in rows:
        print("{voice:22}{decoder:28}{word_error_rate:7.1%}{seconds:8.3f} s".format(**row))
    return {"speech": rows}


def run_indexes() -> dict[str, Any]:
    inputs = map(corpora.prepare, ("austen", "gcide"))
    return {"indexes": _report(chain(*map(indexes.against_tokengrams, inputs)))}


def run_learners() -> dict[str, Any]:
    results = chain(contests.against_nltk(corpora.prepare("austen")), contests.training())
    return {"learners": _report(results)}


def run_networks() -> dict[str, Any]:
    rows = []
    for row in neural.losses():
        print(*row, flush=True)
        rows.append(row)
    return {"networks": rows}


def run_features() -> dict[str, Any]:
    scaling, start_up = features.scaling(), dict(features.start_up())
    for work, (few, many) in scaling.items():
        print(f"{work:36}{few:9.3f}{many:9.3f}{many / few:7.1f}x")
    for work, time in start_up.items():
        print(f"{work:36}{time:9.3f}")
    return {"lines": features.SIZES, "scaling": scaling, "start_up": start_up}


def main() -> None:
    parts = {
        "contests": run_contests,
        "jobs": run_jobs,
        "large": run_large,
        "steps": run_steps,
        "shipping": shipping.run_shipping,
        "learners": run_learners,
        "networks": run_networks,
        "features": run_features,
        # These come last, since their peers must be compiled from source.
        "speech": run_speech,
        "indexes": run_indexes,
    }
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    # As pip does on installing. Some machines never write bytecode of their own accord.
    compileall.compile_dir(Path(ng.__file__).parent, quiet=1)
    for name in sys.argv[1:] or parts:
        stored = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
        stored |= parts[name]() | {"machines": stored.get("machines", {}) | {name: machine()}}
        RESULTS.write_text(json.dumps(stored, indent=1) + "\n")


if __name__ == "__main__":
    main()
