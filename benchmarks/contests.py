"""ngram_nb against its peers: the same input, the same answers, and then the clock."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import kenlm
import markovify
import numpy as np
from nltk.lm import KneserNeyInterpolated
from nltk.lm.preprocessing import padded_everygram_pipeline
from nltk.util import ngrams

import ngram_nb as ng
from benchmarks.corpora import Corpus
from benchmarks.neural import reference_recipe, table_network
from benchmarks.peers import kenlm_program
from benchmarks.timing import COMMAND, Result, fastest, one_thread, peak_bytes, race, run

ORDER = 5
# lmplz tallies each order's last n-gram by its raw count. Among the few bigrams of the names,
# that one n-gram moves the discounts.
TOLERANCE = defaultdict(lambda: 1e-4, names=1e-3)
DOCUMENT_TOKENS = 5000


def agree(what: str, ours: object, theirs: object, tolerance: float) -> None:
    if not np.allclose(ours, theirs, rtol=tolerance, atol=tolerance):  # type: ignore[arg-type]
        raise AssertionError(f"The answers differ, so the times mean nothing: {what}")


def lmplz_command(corpus: Corpus, memory: str) -> list[object]:
    options = "-o", ORDER, "-S", memory, "-T", corpus.train.parent, "--discount_fallback"
    return [kenlm_program("lmplz"), *options]


def _best_memory(corpus: Corpus) -> str:
    "With too little, lmplz sorts on disk; and it spends time on whatever it is given."
    size = corpus.train.stat().st_size
    megabytes = sorted({max(size * times // 2**20, 64) for times in (8, 20, 60, 150)})
    return fastest(
        lambda memory: run(*lmplz_command(corpus, memory), source=corpus.train),
        [f"{amount}M" for amount in megabytes],
    )


def fitting(corpus: Corpus) -> Iterator[Result]:
    "Whole processes, from a text file to a model file."
    native, arpa, their_arpa, binary = map(
        corpus.file, ["ngram", "arpa", "kenlm.arpa", "kenlm.bin"]
    )
    memory = _best_memory(corpus)
    lmplz, result = lmplz_command(corpus, memory), partial(Result, options=f"-S {memory}")
    fit = [COMMAND, "fit", corpus.train, "--order", ORDER, "--tokenizer", "whitespace", "-o"]

    def afresh(output: Path, *command: object, **streams: Path) -> None:
        output.unlink(missing_ok=True)
        run(*command, **streams)

    for output in (native, arpa):  # compile the kernels
        run(*fit, output)
    to_native, estimate, to_arpa, build = race(
        partial(afresh, native, *fit, native),
        partial(afresh, their_arpa, *lmplz, source=corpus.train, target=their_arpa),
        partial(afresh, arpa, *fit, arpa),
        partial(afresh, binary, kenlm_program("build_binary"), their_arpa, binary),
        rounds=3,
    )
    their_time = estimate + build
    yield result(
        "fit to a native file", corpus.name, "lmplz + build_binary", "s", to_native, their_time
    )
    yield result("fit to ARPA", corpus.name, "lmplz", "s", to_arpa, estimate)
    peaks = np.array([peak_bytes(*fit, native), peak_bytes(*lmplz, source=corpus.train)])
    each_token = (peaks / corpus.count_tokens()).tolist()
    yield result("peak memory of a fit", corpus.name, "lmplz", "bytes a token", *each_token)
    sizes = (path.stat().st_size / 1e6 for path in (native, binary))
    yield Result("file size", corpus.name, "KenLM probing file", "MB", *sizes)


def _documents(lines: list[str]) -> list[str]:
    "The same text, with whole lines joined into documents of about `DOCUMENT_TOKENS`."
    step = DOCUMENT_TOKENS * len(lines) // sum(line.count(" ") + 1 for line in lines)
    return [" ".join(lines[start : start + step]) for start in range(0, len(lines), step)]


def scoring(corpus: Corpus, rounds: int = 9) -> Iterator[Result]:
    "It needs the files `ngram` and `kenlm.bin` of the corpus."
    ours, theirs = ng.load(corpus.file("ngram")), kenlm.Model(str(corpus.file("kenlm.bin")))
    lines = ng.read_texts(corpus.held_out)

    def each(model: ng.Model | kenlm.Model, texts: list[str]) -> list[float]:
        return list(map(model.score, texts))

    def on_one_thread(texts: list[str]) -> np.ndarray:
        with one_thread():
            return ours.score(texts)

    for name, texts in {"a list": lines, "long documents": _documents(lines)}.items():
        scores, their_scores = ours.score(texts), each(theirs, texts)
        agree(f"scores of {name}", scores / math.log(10), their_scores, TOLERANCE[corpus.name])
        agree(f"the total of {name}", scores.sum() / math.log(10), sum(their_scores), 1e-5)
        agree("threads", scores, on_one_thread(texts), 0)
        agree("single texts", scores, each(ours, texts), 0)
        jobs = {name: ours.score, f"{name}, one thread": on_one_thread}
        if texts is lines:
            jobs["one text a call"] = partial(each, ours)
        entrants = (partial(job, texts) for job in [*jobs.values(), partial(each, theirs)])
        *times, peer = race(*entrants, rounds=rounds)
        for work, time in zip(jobs, times, strict=True):
            yield Result(f"score {work}", corpus.name, "kenlm module", "s", time, peer)


def predicting(corpus: Corpus) -> Iterator[Result]:
    ours, theirs = ng.load(corpus.file("ngram")), kenlm.Model(str(corpus.file("kenlm.bin")))
    words = list(ours.vocabulary)
    contexts = [" ".join(line.split()[:4]) for line in ng.read_texts(corpus.held_out)[::100][:10]]

    def their_top(context: str) -> list[float]:
        state, following, score = kenlm.State(), kenlm.State(), theirs.BaseScore
        theirs.BeginSentenceWrite(state)
        for word in context.split():
            score(state, word, following)
            state, following = following, state
        best = heapq.nlargest(10, words, key=lambda word: score(state, word, following))
        return [10 ** score(state, word, following) for word in best]

    def our_top(context: str) -> list[float]:
        return list(ours.predict(context, top=10).values())

    jobs = [lambda top=top: list(map(top, contexts)) for top in (our_top, their_top)]
    agree("predictions", jobs[0](), jobs[1](), TOLERANCE[corpus.name])
    times = (time / len(contexts) for time in race(*jobs, rounds=5))
    yield Result("predict the top 10", corpus.name, "kenlm module", "s", *times)


def loading(corpus: Corpus, rounds: int = 3) -> Iterator[Result]:
    "It needs the file `kenlm.arpa` of the corpus."
    path, lines, quiet = corpus.file("kenlm.arpa"), ng.read_texts(corpus.held_out), kenlm.Config()
    quiet.show_progress, quiet.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    ours, theirs = partial(ng.load, path), partial(kenlm.Model, str(path), quiet)
    agree(
        "loaded scores", ours().score(lines) / math.log(10), list(map(theirs().score, lines)), 1e-5
    )
    yield Result(
        "load an ARPA file", corpus.name, "kenlm module", "s", *race(ours, theirs, rounds=rounds)
    )


def generating(corpus: Corpus) -> Iterator[Result]:
    lines, count = ng.read_texts(corpus.train), 20_000
    chain = markovify.Chain([line.split() for line in lines], state_size=2).compile(inplace=True)
    models = [
        ng.fit(lines, 3, tokenizer="whitespace", smoothing=s) for s in (ng.MLE(), ng.KneserNey())
    ]
    jobs = [partial(model.generate, count, seed=0) for model in models]
    jobs.append(lambda: [" ".join(chain.walk()) for _ in range(count)])
    tokens = [sum(len(text.split()) for text in job()) for job in jobs]
    agree("the length of generated texts", tokens[0], tokens[2], 0.05)
    *times, peer = (time / size for time, size in zip(race(*jobs, rounds=5), tokens, strict=True))
    for name, time in zip(["unsmoothed", "Kneser-Ney"], times, strict=True):
        yield Result(f"generate, {name}", corpus.name, "markovify", "s a token", time, peer)


ON_EVERY_CORPUS = fitting, scoring, loading
ALL = *ON_EVERY_CORPUS, predicting, generating


def against_nltk(corpus: Corpus) -> Iterator[Result]:
    "Trigrams. nltk pads and smooths in its own way, so here the answers are not compared."
    texts = [line.split() for line in ng.read_texts(corpus.train)]
    held_out = [line.split() for line in ng.read_texts(corpus.held_out)[:2]]

    def their_fit() -> KneserNeyInterpolated:
        model = KneserNeyInterpolated(3, discount=0.75)
        model.fit(*padded_everygram_pipeline(3, texts))
        return model

    our_fit = partial(ng.fit, texts, 3, tokenizer="whitespace", smoothing=ng.KneserNey(0.75))
    ours, theirs = our_fit(), their_fit()
    yield Result(
        "fit a trigram in Python", corpus.name, "nltk.lm", "s", *race(our_fit, their_fit, rounds=3)
    )
    trigrams = [gram for text in held_out for gram in ngrams(["<s>", "<s>", *text, "</s>"], 3)]
    jobs = partial(ours.score, held_out), lambda: [theirs.score(g[-1], g[:-1]) for g in trigrams]
    ours.score(held_out)
    yield Result("score two sentences", corpus.name, "nltk.lm", "s", *race(*jobs, rounds=3))


def training() -> Iterator[Result]:
    train, valid, _ = ng.split(ng.load_corpus("names"))
    for order in (2, 3, 4, 5):
        jobs = [
            partial(method, train, valid, order) for method in (table_network, reference_recipe)
        ]
        if jobs[0]() > jobs[1]():
            raise AssertionError(f"The table network's loss is the worse at order {order}.")
        yield Result(
            f"train a table network, order {order}",
            "names",
            "usual recipe",
            "s",
            *race(*jobs, rounds=3),
        )
