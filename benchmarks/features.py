"""Every feature on its own, on a corpus and on ten times as much, to show how its cost grows."""

import io
import os
import random
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

import ngram_nb as ng
from benchmarks.corpora import raw_texts
from benchmarks.timing import COMMAND, peak_bytes, race, run, seconds
from ngram_nb.smoothing.catalogue import SMOOTHERS

SIZES = (40_000, 400_000)  # lines of the dictionary, as they are printed
Jobs = dict[str, Callable[[], object]]


def _in_script(lines: list[str], first_letter: str) -> list[str]:
    "The same texts in another alphabet, so that only the encoding differs."
    letters = {ord("a") + offset: ord(first_letter) + offset for offset in range(26)}
    return [line.lower().translate(letters) for line in lines]


def fitting(lines: list[str]) -> Jobs:
    tokens = [line.split() for line in lines]
    jobs: Jobs = {
        f"fit, {name}": partial(ng.fit, lines, tokenizer=name)
        for name in ("word", "whitespace", "char")
    }
    jobs["fit, word, Cyrillic"] = partial(ng.fit, _in_script(lines, "а"))
    jobs["fit, word, Devanagari"] = partial(ng.fit, _in_script(lines, "\u0930"))
    jobs["fit, token lists"] = partial(ng.fit, tokens)
    jobs["fit, a tokenizer function"] = partial(ng.fit, lines, tokenizer=str.split)
    jobs |= {
        f"fit, {name}": partial(ng.fit, lines, smoothing=kind()) for name, kind in SMOOTHERS.items()
    }
    jobs["fit_unbounded"] = partial(ng.fit_unbounded, lines)
    return jobs | {"split": partial(ng.split, lines)}


def using(lines: list[str]) -> Jobs:
    held_out, train = lines[: len(lines) // 10], lines[len(lines) // 10 :]
    model, bigram, unbounded = ng.fit(train), ng.fit(train[::2], 2), ng.fit_unbounded(train)
    mixture, count, tokens = ng.mix([model, bigram]), len(held_out), [t.split() for t in held_out]
    return {
        "evaluate a tenth": partial(model.evaluate, held_out),
        "score a tenth, token lists": partial(model.score, tokens),
        "surprisals of a tenth": lambda: sum(map(len, model.surprisals(held_out))),
        "update with a tenth": partial(model.update, held_out),
        "prune to half": partial(model.prune, sum(model.sizes) // 2),
        "mix, tuned on a tenth": partial(ng.mix, [model, bigram], tune_on=held_out),
        "evaluate a tenth, mixture": partial(mixture.evaluate, held_out),
        "evaluate a tenth, unbounded": partial(unbounded.evaluate, held_out),
        "generate a tenth as many, novel": partial(model.generate, count, seed=0, novel=True),
        "generate 10 with a given word": partial(model.generate, 10, seed=0, contains="river"),
        "generate 100, top-p": partial(model.generate, 100, seed=0, top_p=0.9),
        "generate 100, mixture": partial(mixture.generate, 100, seed=0),
        "generate 100, unbounded": partial(unbounded.generate, 100, seed=0),
        "plot_counts": lambda: ng.plot_counts(model).savefig(io.BytesIO()),
    }


def commands(lines: list[str], folder: Path) -> Jobs:
    text, model = folder / "text.txt", folder / "model.ngram"
    text.write_text("\n".join(lines), encoding="utf-8")
    arguments = {
        "fit": ["fit", text, "-o", model],
        "fit --by sentence": ["fit", text, "--by", "sentence", "-o", folder / "other.ngram"],
        "evaluate": ["evaluate", model, text],
        "score": ["score", model, text],
        "score --surprisal": ["score", model, text, "--surprisal"],
        "generate": ["generate", model],
        "predict": ["predict", model, "of the"],
        "convert to .arpa.gz": ["convert", model, "-o", folder / "model.arpa.gz"],
    }
    return {f"ngram-nb {name}": partial(run, COMMAND, *words) for name, words in arguments.items()}


def scaling() -> dict[str, list[float]]:
    "Each feature's cost at each of `SIZES`: seconds, but for the last."
    lines, costs = list(raw_texts("gcide")), dict[str, list[float]]()
    random.Random(0).shuffle(lines)
    for size in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder, sample = Path(name), lines[:size]
            for group in (fitting, using, partial(commands, folder=folder)):
                for work, job in group(sample).items():
                    job()
                    costs.setdefault(work, []).extend(
                        race(job, rounds=3 if size == SIZES[0] else 1)
                    )
            peak = peak_bytes(COMMAND, "fit", folder / "text.txt", "-o", folder / "model.ngram")
            costs.setdefault("ngram-nb fit, peak MB", []).append(peak / 1e6)
    return costs


def start_up() -> Iterator[tuple[str, float]]:
    yield "ngram-nb --help", race(partial(run, COMMAND, "--help"), rounds=5)[0]
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        yield "ngram-nb generate, first ever run", seconds(partial(run, COMMAND, "generate"))
        yield "ngram-nb generate, later runs", race(partial(run, COMMAND, "generate"), rounds=5)[0]
