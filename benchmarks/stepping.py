"""What one token costs from Python, and one keystroke."""

import math
from collections.abc import Iterator
from functools import partial

import kenlm
import numpy as np

import ngram_nb as ng
from benchmarks.contests import ORDER, agree
from benchmarks.corpora import Corpus
from benchmarks.timing import Result, race
from ngram_nb import kenlm as drop_in

TOKENS, BATCH = 20_000, 1_000


def base_scores(module, model, words: list[str]) -> list[float]:
    state, following, score, scores = module.State(), module.State(), model.BaseScore, []
    model.BeginSentenceWrite(state)
    for word in words:
        scores.append(score(state, word, following))
        state, following = following, state
    return scores


def stepping(corpus: Corpus) -> Iterator[Result]:
    "Held-out text, token by token. Against `BaseScore`, `step` may take 6 times, and `prob` 30."
    ours, theirs = ng.load(corpus.file("kenlm.arpa")), kenlm.Model(str(corpus.file("kenlm.bin")))
    words = corpus.held_out.read_text("utf-8").split()[:TOKENS]
    words = words[: len(words) // BATCH * BATCH]
    lists = [words[max(place - ORDER, 0) : place] for place in range(len(words))]
    length = len(words) // BATCH  # each hypothesis follows a piece of the text
    first_states = list(map(ours.start, lists[::length]))
    rounds = [words[place::length] for place in range(length)]

    def steps() -> list[float]:
        state, step, scores = ours.start(), ours.step, []
        for word in words:
            score, state = step(state, word)
            scores.append(score)
        return scores

    def batches() -> np.ndarray:
        states, scores = first_states, np.empty((BATCH, length))
        for place, tokens in enumerate(rounds):
            scores[:, place], states = ours.step(states, tokens)
        return scores.ravel()

    def probabilities(contexts: list) -> list[float]:
        return list(map(math.log, map(ours.prob, words, contexts, strict=True)))

    peer = partial(base_scores, kenlm, theirs, words)
    same_calls = partial(base_scores, drop_in, drop_in.Model(corpus.file("kenlm.arpa")), words)
    jobs = {
        "step": steps,
        f"step, {BATCH:,} states a call": batches,
        "prob, after a list": partial(probabilities, lists),
        "prob, after a string": partial(probabilities, list(map(" ".join, lists))),
    }
    for work, job in jobs.items():
        agree(work, np.divide(job(), math.log(10)), peer(), 1e-5)
    agree("BaseScore", same_calls(), peer(), 1e-5)
    jobs["BaseScore of ngram_nb.kenlm"] = same_calls
    *times, base = (time / len(words) for time in race(*jobs.values(), peer, rounds=9))
    for work, time in zip(jobs, times, strict=True):
        yield Result(work, corpus.name, "kenlm BaseScore", "s a token", time, base)


def completing(corpus: Corpus) -> Iterator[Result]:
    "Held-out lines typed on a keyboard of 40,000 words. A keystroke may take 3 times `predict`."
    lines, vocabulary = [], set()
    for line in ng.read_texts(corpus.train):
        if len(vocabulary) < 40_000:
            lines.append(line)
            vocabulary.update(line.split())
    model = ng.fit(lines, 3)
    sentences = [line[:60] for line in ng.read_texts(corpus.held_out)[::10][:20]]
    typed = [line[:length] for line in sentences for length in range(len(line))]
    jobs = [
        lambda ask=ask: [ask(text, top=10) for text in typed]
        for ask in (model.complete, model.predict)
    ]
    jobs[0]()
    times = (time / len(typed) for time in race(*jobs, rounds=5))
    yield Result("complete, a keystroke", corpus.name, "our predict(top=10)", "s", *times)
