"""Every feature on its own, on a corpus and on ten times as much, to show how its cost grows."""

import csv
import gzip
import io
import json
import os
import re
import string
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pyarrow.parquet
import sentencepiece

import ngram_nb as ng
from benchmarks.corpora import raw_texts
from benchmarks.timing import COMMAND, peak_bytes, race, run, seconds
from ngram_nb import kenlm
from ngram_nb.smoothing.catalogue import SMOOTHERS

SIZES = (40_000, 400_000)  # consecutive lines of the dictionary, as they are printed
Jobs = dict[str, Callable[[], object]]


class Sample:
    "Lines, and models of all but a tenth of them. A hundredth serves where each call is dear."

    def __init__(self, lines: list[str]) -> None:
        self.lines, self.tenth, self.hundredth = lines, lines[9::10], lines[9::100]
        self.train = [line for number, line in enumerate(lines) if number % 10 != 9]
        self.model, self.bigram = ng.fit(self.train), ng.fit(self.train[::2], 2)
        self.mixture = ng.mix([self.model, self.bigram])
        self.tokens = list(map(self.model.tokenizer.split, self.tenth))
        self.contexts = [line[: len(line) // 2] for line in self.tenth[:300]]

    @cached_property
    def unbounded(self) -> Any:
        return ng.fit_unbounded(self.train)


def write_files(sample: Sample) -> None:
    "The lines in each format, their models, and a subword tokenizer, in the current folder."
    records = [{"id": n, "text": line, "count": 1 + n % 3} for n, line in enumerate(sample.lines)]
    with open("text.csv", "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([records[0], *map(dict.values, records)])
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), "text.parquet")
    files = {"text.txt": sample.lines, "tenth.txt": sample.tenth, "hundredth.txt": sample.hundredth}
    files |= {"text.jsonl": list(map(json.dumps, records)), "text.json": [json.dumps(records)]}
    files |= {f"folder/{n}.txt": sample.lines[n : n + 400] for n in range(0, len(records), 400)}
    Path("folder").mkdir()
    for name, lines in files.items():
        Path(name).write_text("\n".join(lines), encoding="utf-8")
    Path("text.txt.gz").write_bytes(gzip.compress(Path("text.txt").read_bytes(), 1))
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(sample.tenth[:4000]),
        model_prefix="pieces",
        vocab_size=2000,
        minloglevel=2,
    )
    sample.model.save("model.ngram")
    sample.model.save("model.arpa")
    sample.bigram.save("bigram.ngram")


def _each(function: Callable[[Any], object], items: Iterable[Any]) -> Callable[[], None]:
    "A job that calls `function` on each of `items`, and keeps none of the results."

    def job() -> None:
        for item in items:
            function(item)

    return job


def _in_script(lines: list[str], first_letter: str) -> list[str]:
    "The same texts in another alphabet, so that only the encoding differs."
    letters = {ord("a") + offset: ord(first_letter) + offset for offset in range(26)}
    return [line.lower().translate(letters) for line in lines]


def reading(sample: Sample) -> Jobs:
    jobs: Jobs = {
        f"read_texts, {name}": partial(ng.read_texts, name)
        for name in ("text.txt", "text.txt.gz", "folder")
    }
    jobs["read_texts, by sentence"] = partial(ng.read_texts, "text.txt", "sentence")
    jobs |= {
        f"read_texts, {name}": partial(ng.read_texts, name, column="text")
        for name in ("text.csv", "text.jsonl", "text.json", "text.parquet")
    }
    jobs["read_texts, text.csv, where"] = partial(
        ng.read_texts, "text.csv", column="text", where={"count": "1"}
    )
    return jobs | {"split": partial(ng.split, sample.lines)}


def fitting(sample: Sample) -> Jobs:
    lines, vocabulary = sample.lines, sample.model.vocabulary
    tokens, fit = [line.split() for line in lines], partial(ng.fit, lines)
    numbers = dict[str, int]()
    integers = [[numbers.setdefault(token, len(numbers)) for token in text] for text in tokens]
    jobs: Jobs = {
        f"fit, {name}": partial(fit, tokenizer=name) for name in ("word", "whitespace", "char")
    }
    jobs |= {
        "fit, word, Cyrillic": partial(ng.fit, _in_script(lines, "а")),
        "fit, word, Devanagari": partial(ng.fit, _in_script(lines, "\u0930")),
        "fit, token lists": partial(ng.fit, tokens),
        "fit, integers": partial(ng.fit, integers),
        "fit, a tokenizer function": partial(fit, tokenizer=str.split),
        "fit, subwords": partial(fit, tokenizer=Path("pieces.model")),
        "fit, open_texts of JSON Lines": partial(
            ng.fit, ng.open_texts("text.jsonl", column="text")
        ),
        "fit, lowercase": partial(fit, lowercase=True),
        "fit, no boundaries": partial(fit, boundaries=False),
        "fit, min_count": partial(fit, min_count=2),
        "fit, vocabulary": partial(fit, vocabulary=vocabulary.tokens[3::2]),
        "fit, max_vocabulary": partial(fit, max_vocabulary=10_000),
        "fit, cutoffs": partial(fit, cutoffs=[0, 0, 1]),
        "fit, weights": partial(fit, weights=1 + np.arange(len(lines)) % 3),
    }
    jobs |= {f"fit, {name}": partial(fit, smoothing=kind()) for name, kind in SMOOTHERS.items()}
    return jobs | {"fit_unbounded": partial(ng.fit_unbounded, lines)}


def changing(sample: Sample) -> Jobs:
    model = sample.model
    return {
        "update with a tenth": partial(model.update, sample.tenth),
        "prune to half": partial(model.prune, sum(model.sizes) // 2),
        "compact": model.compact,
        "mix, tuned on a tenth": partial(ng.mix, [model, sample.bigram], tune_on=sample.tenth),
        "merge": sample.mixture.merge,
        "save": partial(model.save, "saved.ngram"),
        "save, with texts": partial(model.save, "saved.ngram", texts=True),
        "save as ARPA": partial(model.save, "saved.arpa"),
        "load": partial(ng.load, "model.ngram"),
        "load, mmap": partial(ng.load, "model.ngram", mmap=True),
        "load ARPA": partial(ng.load, "model.arpa"),
    }


def _walk(model: ng.Model, tokens: list[str]) -> None:
    state = model.start()
    for token in tokens:
        state = model.step(state, token)[1]


def _any_model(model: ng.Model, sample: Sample) -> Jobs:
    generate, words = partial(model.generate, 100, seed=0), list(chain(*sample.tokens))
    return {
        "evaluate a tenth": partial(model.evaluate, sample.tenth),
        "score a hundredth, one by one": _each(model.score, sample.hundredth),
        "300 of prob": _each(partial(model.prob, "the"), sample.contexts),
        "300 of predict, top 5": _each(partial(model.predict, top=5), sample.contexts),
        "300 of complete": _each(model.complete, sample.contexts),
        "step through 300 texts": _each(partial(_walk, model), sample.tokens[:300]),
        "step a tenth at once": partial(model.step, model.start("of"), words),
        "generate 100": generate,
        "generate 100, temperature": partial(generate, temperature=0.8),
        "generate 100, top-k": partial(generate, top_k=40),
        "generate 100, top-p": partial(generate, top_p=0.9),
        "generate 100, seen_only": partial(generate, seen_only=True),
    }


def any_model(sample: Sample) -> Jobs:
    kinds = {"": sample.model, ", compact": sample.model.compact()}
    kinds |= {", mixture": sample.mixture, ", unbounded": sample.unbounded}
    return {
        work + kind: job
        for kind, model in kinds.items()
        for work, job in _any_model(model, sample).items()
    }


def asking(sample: Sample) -> Jobs:
    model, tenth, few = sample.model, sample.tenth, sample.contexts
    documents = ["\n".join(tenth[first : first + 20]) for first in range(0, len(tenth), 20)]
    generate = partial(model.generate, len(tenth), seed=0)

    def surprisals(texts: list[str], **options: Any) -> Callable[[], int]:
        return lambda: sum(map(len, model.surprisals(texts, **options)))

    return {
        "score a tenth": partial(model.score, tenth),
        "score a tenth, token lists": partial(model.score, sample.tokens),
        "score a tenth, fragments": partial(model.score, tenth, bos=False, eos=False),
        "score a tenth, as kenlm does": _each(kenlm.Model("model.ngram").score, tenth),
        "perplexities of a tenth": partial(model.perplexities, tenth),
        "perplexities of a tenth, by line": partial(model.perplexities, documents, by="line"),
        "surprisals of a tenth": surprisals(tenth),
        "surprisals of a tenth, by word": surprisals(tenth, by="word"),
        "surprisals of 300, with entropy": surprisals(tenth[:300], entropy=True),
        "300 of distribution": _each(model.distribution, few),
        "30 of complete, 3 tokens": _each(partial(model.complete, max_tokens=3), few[:30]),
        "generate a tenth as many, novel": partial(generate, novel=True),
        "generate a tenth as many, balanced": partial(generate, seen_only=True, balanced=True),
        "generate 10 with a given word": partial(model.generate, 10, seed=0, contains="river"),
        "generate 1, greedy": partial(model.generate, temperature=0, prompt="Of the"),
        "300 of count": _each(model.count, [tokens[:2] for tokens in sample.tokens[:300]]),
        "counts": model.counts,
        "collocations": model.collocations,
        "collocations of 3": partial(model.collocations, length=3),
        "300 of longest_match": _each(sample.unbounded.longest_match, few),
        "copied, a tenth": partial(sample.unbounded.copied, tenth, min_tokens=5),
    }


def learning(sample: Sample) -> Jobs:
    fit = partial(ng.fit_neural, sample.hundredth, tokenizer="char", epochs=1, progress=False)
    network = fit(network="mlp")
    return {
        "fit_neural, a hundredth": fit,
        "fit_neural, a hundredth, MLP": partial(fit, network="mlp"),
        "evaluate a hundredth, MLP": partial(network.evaluate, sample.hundredth),
        "generate 100, MLP": partial(network.generate, 100, seed=0),
        "plot_history": lambda: ng.plot_history(network).savefig(io.BytesIO()),
    }


def listening(sample: Sample) -> Jobs:
    "Each clip has a noisy frame for each letter of a line, and a blank after it."
    labels, random = ["<pad>", "|", *string.ascii_lowercase], np.random.default_rng(0)
    spoken = [" ".join(re.findall("[a-z]+", line.lower())) for line in sample.lines]
    clips = []
    for line in spoken[9::100]:
        letters = line.replace(" ", "|") + "|"
        columns = [column for letter in letters for column in (labels.index(letter), 0)]
        clips.append(random.normal(8 * np.eye(len(labels))[columns]))
    del spoken[9::100]
    decoder = partial(ng.CTCDecoder, labels, ng.fit(spoken))
    return {"CTCDecoder": decoder, "decode a hundredth": partial(decoder().decode, clips)}


def plotting(sample: Sample) -> Jobs:
    model, bigram = sample.model, sample.bigram
    plots: dict[Callable[..., Any], tuple[Any, ...]] = {
        ng.plot_counts: (model,),
        ng.plot_probabilities: (model,),
        ng.plot_comparison: (model, bigram),
        ng.plot_next: (model, "of the"),
        ng.plot_states: (ng.fit(sample.train, 2, max_vocabulary=4),),
    }

    def draw(plot: Callable[..., Any]) -> None:
        plot(*plots[plot]).savefig(io.BytesIO())

    return {plot.__name__: partial(draw, plot) for plot in plots}


COMMANDS = {
    "fit": "text.txt -o made.ngram",
    "fit --by sentence": "text.txt -o made.ngram",
    "fit --column text --weights-column count": "text.csv -o made.ngram",
    "fit --tokenizer pieces.model": "text.txt -o made.ngram",
    "fit --max-vocabulary 10000 --cutoffs 0,0,1": "folder -o made.ngram",
    "fit --unbounded": "text.txt -o made.ngram",
    "fit --network table --tokenizer char, a hundredth": "hundredth.txt -o made.ngram --epochs 1",
    "evaluate": "model.ngram text.txt",
    "score": "model.ngram text.txt",
    "score --perplexity": "model.ngram text.txt",
    "score --column text": "model.ngram text.csv",
    "score --column text --max-perplexity 500": "model.ngram text.jsonl -o kept.jsonl.gz",
    "score --surprisal": "model.ngram text.txt",
    "score --surprisal --by word, a tenth": "model.ngram tenth.txt",
    "score --surprisal --entropy, a hundredth": "model.ngram hundredth.txt",
    "generate": "model.ngram",
    "generate --count 100 --top-p 0.9": "model.ngram --seed 0",
    "generate --count 100 --seen-only --balanced --novel": "model.ngram --seed 0",
    "predict": "model.ngram of",
    "complete": "model.ngram th",
    "count --order 3": "text.txt",
    "count --collocations": "text.txt",
    "prune --max-ngrams 200000": "model.ngram -o made.ngram",
    "convert, to .arpa.gz": "model.ngram -o made.arpa.gz",
    "convert --compact": "model.ngram -o made.ngram",
    "info": "model.ngram",
    "mix --tune-on tenth.txt --merge": "model.ngram bigram.ngram -o made.ngram",
}


def commands(sample: Sample) -> Jobs:
    "Each runs the words of its name, up to any comma and space, and then its files."
    return {
        f"ngram-nb {name}": partial(run, COMMAND, *name.split(", ")[0].split(), *files.split())
        for name, files in COMMANDS.items()
    }


GROUPS = reading, fitting, changing, any_model, asking, learning, listening, plotting, commands


def cost(job: Callable[[], object]) -> float:
    "The seconds for a job that has run before: the median of three runs, if it is quick."
    return race(job, rounds=3 if seconds(job) < 0.1 else 1)[0]


def scaling() -> dict[str, list[float]]:
    "Each feature's cost at each of `SIZES`: seconds, but for the last."
    lines, costs = list(raw_texts("gcide")), dict[str, list[float]]()
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_files(sample := Sample(lines[:size]))
            for group in GROUPS:
                for work, job in group(sample).items():
                    costs.setdefault(work, []).append(cost(job))
            peak = peak_bytes(COMMAND, "fit", "text.txt", "-o", "made.ngram")
            costs.setdefault("ngram-nb fit, peak MB", []).append(peak / 1e6)
    return costs


def start_up() -> Iterator[tuple[str, float]]:
    yield "ngram-nb --help", race(partial(run, COMMAND, "--help"), rounds=5)[0]
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
        yield "ngram-nb generate, first ever run", seconds(partial(run, COMMAND, "generate"))
        yield "ngram-nb generate, later runs", race(partial(run, COMMAND, "generate"), rounds=5)[0]
