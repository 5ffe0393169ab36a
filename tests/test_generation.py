"""Samples follow the model's distribution, with and without constraints."""

import copy
import random
import re
import threading
import time
import unicodedata
from collections import Counter
from functools import partial

import numpy as np
import pytest

import ngram_nb as ng
from ngram_nb.engine import draw
from ngram_nb.engine.codes import UNKNOWN_CODE
from ngram_nb.engine.queries.lines import make_lines
from ngram_nb.engine.queries.proposals import TableSampler
from ngram_nb.inference.sampling.constraints import Sieve
from ngram_nb.inference.sampling.generation import Sampling, _next_tokens, draw_stepwise
from ngram_nb.inference.sampling.seen import seen_in
from ngram_nb.sample import reshape

DRAWS = 20_000


def shares(texts):
    return {text: count / len(texts) for text, count in Counter(texts).items()}


def about(expected):
    return pytest.approx(expected, abs=0.015)


@pytest.fixture
def unsmoothed(owl):
    return ng.fit(owl, 2, smoothing=ng.MLE())


def after_hunt(model, **options):
    texts = model.generate(DRAWS, seed=0, prompt="hunt", max_tokens=1, **options)
    return shares([text.removeprefix("hunt").strip() for text in texts])


@pytest.mark.parametrize("route", [{}, {"top_k": 100}])
def test_unseen_continuations_are_drawn_and_unknown_is_not(owl, route):
    drawn = after_hunt(ng.fit(owl, 2, smoothing=ng.AddK(1)), **route)
    assert 1 - drawn["mice"] - drawn["voles"] == about(0.5) and ng.UNKNOWN not in drawn


@pytest.mark.parametrize(
    "options, mice",
    [
        ({"temperature": 0.5}, 4 / 5),
        ({"temperature": 0.5, "top_k": 2}, 4 / 5),
        ({"temperature": 0}, 1),
        ({"temperature": 1e-300}, 1),
        ({"temperature": 1e9}, 1 / 2),
        ({"top_k": 1}, 1),
        ({"top_p": 2 / 3}, 1),
        ({"top_p": 0.7}, 2 / 3),
    ],
)
def test_temperature_and_truncation(unsmoothed, options, mice):
    assert after_hunt(unsmoothed, **options)["mice"] == about(mice)


@pytest.mark.parametrize(
    "options, expected",
    [
        (
            {"contains": "hide"},
            {"owls hunt mice hide": 4 / 9, "mice hide": 1 / 3, "cats hunt mice hide": 2 / 9},
        ),
        ({"ends_with": "voles"}, {"owls hunt voles": 2 / 3, "cats hunt voles": 1 / 3}),
        ({"min_tokens": 4}, {"owls hunt mice hide": 2 / 3, "cats hunt mice hide": 1 / 3}),
        ({"contains": ["hide", "cats hunt"]}, {"cats hunt mice hide": 1}),
        (
            {"prompt": "cats", "contains": "mice"},
            {"cats hunt mice": 2 / 3, "cats hunt mice hide": 1 / 3},
        ),
    ],
)
def test_constraints_condition_the_distribution(unsmoothed, options, expected):
    assert shares(unsmoothed.generate(DRAWS, seed=0, **options)) == about(expected)


def test_a_cut_off_text_does_not_count_as_ending(unsmoothed):
    assert set(unsmoothed.generate(200, seed=0, ends_with="mice", max_tokens=3)) == {"mice"}


def test_exactly_four_sentences_are_novel(unsmoothed):
    novel = {"mice", "cats hunt voles", "owls hunt mice hide", "cats hunt mice hide"}
    assert set(unsmoothed.generate(4, seed=0, novel=True)) == novel
    with pytest.raises(ValueError, match="Found 4 of 5"):
        unsmoothed.generate(5, seed=0, novel=True, timeout=0.2)


def test_none_is_novel_at_order_three(owl):
    with pytest.raises(ValueError, match="texts drawn, 0 were novel"):
        ng.fit(owl, 3, smoothing=ng.MLE()).generate(novel=True, timeout=0.2)


def test_novel_sees_training_texts_with_rare_words():
    strict = ng.fit(["x y rare", "x y"], 2, min_count=2)
    mixture = ng.mix([strict, ng.fit(["rare y x"], 2)])
    assert "x y rare" not in mixture.generate(150, seed=0, novel=True)
    assert "x y rare" not in strict.generate(20, seed=0, novel=True, prompt="x y rare")


def test_an_unknown_word_is_refused_without_drawing(unsmoothed):
    with pytest.raises(ValueError, match="'frogs' is not in the model's vocabulary"):
        unsmoothed.generate(contains="frogs", timeout=1e9)


@pytest.mark.parametrize(
    "prompt", ["frogs", "cats hide", "owls hunt mice", "OWLS  Hunt ", "Zoe\u0308"]
)
def test_prompts_continue_and_come_back_as_typed(owl, prompt):
    texts = ng.fit(owl, lowercase=True).generate(50, seed=0, prompt=prompt, min_tokens=1)
    for text in texts:
        assert text.startswith(prompt) and "  " not in text[len(prompt) - 1 :]
        assert set(text.split()[len(prompt.split()) :]) <= set(" ".join(owl).split())
        assert len(text.split()) > len(prompt.split())


def test_a_written_marker_in_a_prompt_is_no_token(owl):
    model, options = ng.fit(owl, tokenizer="whitespace"), {"seed": 0, "min_tokens": 2}
    marked = model.generate(50, prompt="<s> owls", **options)
    assert marked == ["<s> " + text for text in model.generate(50, prompt="owls", **options)]


def test_a_prompt_that_an_unsmoothed_model_never_saw(unsmoothed):
    with pytest.raises(ValueError, match="undefined"):
        unsmoothed.generate(prompt="frogs")


def test_greedy_decoding_ends_at_the_length_cap():
    model = ng.fit(["go go go go stop"], 2, smoothing=ng.MLE())
    assert model.generate(temperature=0, max_tokens=7) == [" ".join(["go"] * 7)]
    assert len(model.generate(temperature=0)[0].split()) == 1000


@pytest.mark.parametrize("route", [{}, {"top_k": 100}])
def test_a_stream_carries_on_past_its_last_words(route):
    model = ng.fit(["one two three four"], 3, smoothing=ng.MLE(), boundaries=False)
    (text,) = model.generate(seed=0, prompt="one two", max_tokens=40, **route)
    assert text.startswith("one two three four ") and len(text.split()) == 42


@pytest.mark.parametrize("route", [{}, {"top_k": 100}])
def test_a_context_followed_only_by_unknown_is_no_ending(route):
    model = ng.fit(["a b x", "a b y", "a c", "a c"], 2, smoothing=ng.MLE(), min_count=2)
    assert set(model.generate(50, seed=0, **route)) == {"a c"}


def test_seeds(owl, monkeypatch):
    model, states = ng.fit(owl), (random.getstate(), np.random.get_state()[1].copy())  # noqa: NPY002
    texts = model.generate(5000, seed=1)
    assert texts[:10] == model.generate(10, seed=1) != model.generate(10, seed=2)
    assert model.generate(30) != model.generate(30)
    monkeypatch.setenv("NGRAM_NB_THREADS", "1")
    assert texts == model.generate(5000, seed=1)
    assert random.getstate() == states[0]
    assert (np.random.get_state()[1] == states[1]).all()  # noqa: NPY002


def test_a_word_that_austen_used_once(austen):
    model = ng.fit(austen)
    assert model.count("baseball") == 1
    (text,) = model.generate(seed=0, contains="baseball", novel=True, timeout=60)
    assert "baseball" in model.tokenizer.split(text)


def test_punctuation_is_put_back(austen):
    texts = ng.fit(austen, smoothing=ng.MLE()).generate(500, seed=0)
    assert not [
        text for text in texts for gap in (" ,", " .", " ;", "“ ", " ”", "( ") if gap in text
    ]


def test_novel_names_are_well_formed():
    texts = ng.fit(["anna", "bo", "carl"], 3, tokenizer="char").generate(8, novel=True, seed=0)
    assert len(texts) == 8 and all(texts)
    model = ng.fit(["jo", "jo ann", "कुमार"], 2, tokenizer="char")
    for text in model.generate(500, novel=True, seed=0):
        assert text == text.strip() and not unicodedata.category(text[0]).startswith("M")


def test_greedy_writes_something_where_the_end_is_likeliest():
    assert ng.fit(["a", "b", "c"], 1, tokenizer="char").generate(temperature=0) == ["a"]


@pytest.mark.parametrize("smoothing", [ng.MLE(), ng.KneserNey()])
def test_spaces_stay_where_the_texts_had_them(smoothing):
    model = ng.fit([list(" ab\n")] * 9, 3, tokenizer="char", smoothing=smoothing)
    assert " ab\n" in model.generate(5, seed=0)


def test_add_k_draws_without_a_pass_over_the_vocabulary():
    "The scratch line is written only by the slow route."
    model = ng.fit([f"w{number} w{number + 1}" for number in range(5000)], smoothing=ng.AddK())
    line, request = np.zeros(model.vocabulary.size), draw.Request(np.int32([]), 0, 0, 20, 50)
    sampler = TableSampler(model.table, make_lines(model.table, 1.0), True, line)
    assert len(draw.draw_texts(sampler, model.first_state(), request)[0]) > 900
    assert not line.any()


def test_time_spent_waiting_does_not_count(owl, monkeypatch):
    model, options = ng.fit(owl), {"seed": 0, "min_tokens": 12, "timeout": 0.2}
    expected, sift, rounds = model.generate(**options), Sieve.sift, []

    def busy_machine(*arguments):
        rounds.append(time.sleep(0.25))
        return sift(*arguments)

    monkeypatch.setattr(Sieve, "sift", busy_machine)
    assert model.generate(**options) == expected and len(rounds) > 2


def test_an_abandoned_draw_stops_at_the_next_step(owl):
    abandoned, model = threading.Event(), ng.fit(owl, boundaries=False)
    abandoned.set()
    request = draw.Request(np.int32([]), 0, 0, 1, 10**6)
    assert len(draw_stepwise(model, Sampling(top_k=2), request, abandoned=abandoned)[0]) == 1


SEEING = {
    "kneser-ney": ng.fit,
    "unsmoothed": partial(ng.fit, smoothing=ng.MLE()),
    "add-k": partial(ng.fit, smoothing=ng.AddK()),
    "stupid": partial(ng.fit, smoothing=ng.StupidBackoff()),
    "unbounded": ng.fit_unbounded,
    "mixture": lambda texts, **options: ng.mix(
        [ng.fit(texts[:2], 9, **options), ng.fit_unbounded(texts[2:], **options)]
    ),
}


def followers(texts, context, order, boundaries):
    "What follows the longest ending of `context` that anything follows, by a scan."
    rows = [f"^{text}$" if boundaries else text for text in texts]
    context = ("^" * boundaries + context)[1 - order if order else 0 :]
    for ending in (context[start:] for start in range(len(context) + 1)):
        found = {row[i] for row in rows for i in range(len(row)) if row[:i].endswith(ending)}
        if found - {"^"}:
            return {token.strip("$") for token in found - {"^"}}


@pytest.mark.parametrize("route", [{}, {"temperature": 2}, {"top_k": 100}])
@pytest.mark.parametrize("boundaries", [True, False])
@pytest.mark.parametrize("kind", SEEING)
def test_seen_only_offers_what_followed_the_longest_known_context(kind, boundaries, route):
    texts = ["abca", "bcb", "cabd", "aad"]
    model = SEEING[kind](texts, tokenizer="char", boundaries=boundaries)
    for prompt in ["a", "ab", "cab", "dab", "z", "zc", "az", "bd", "dd", "abca"]:
        drawn = model.generate(400, seed=0, prompt=prompt, max_tokens=1, seen_only=True, **route)
        expected = followers(texts, prompt, model.order, boundaries)
        assert {text.removeprefix(prompt) for text in drawn} == expected, prompt


@pytest.mark.parametrize("options", [{}, {"temperature": 0.5}, {"temperature": 0.5, "top_k": 9}])
@pytest.mark.parametrize("kind", ["kneser-ney", "unbounded"])
def test_seen_only_keeps_the_models_odds(owl, kind, options):
    model, power = SEEING[kind](owl), 1 / options.get("temperature", 1)
    mice, voles = (model.prob(word, "hunt") ** power for word in ("mice", "voles"))
    expected = {"mice": mice / (mice + voles), "voles": voles / (mice + voles)}
    assert after_hunt(model, seen_only=True, **options) == about(expected)


@pytest.mark.parametrize("route", [{}, {"top_k": 100}])
@pytest.mark.parametrize("kind", ["unsmoothed", "unbounded"])
def test_seen_only_looks_past_a_context_followed_only_by_unknown(kind, route):
    model = SEEING[kind](["a b x", "a b y", "b c", "b c"], min_count=2)
    assert set(model.generate(50, seed=0, prompt="a b", seen_only=True, **route)) == {"a b c"}


def test_seen_only_goes_by_the_rows_of_an_arpa_file(owl, tmp_path):
    model = ng.fit(owl)
    model.save(tmp_path / "owl.arpa")
    assert set(ng.load(tmp_path / "owl.arpa").generate(200, seed=0, seen_only=True)) == set(owl)


def test_an_mlp_has_no_seen_ngrams(owl):
    pytest.importorskip("torch")
    model = ng.fit_neural(owl, network="mlp", epochs=1)
    for refused in (model, ng.mix([ng.fit(owl), model])):
        with pytest.raises(ValueError, match="`seen_only` needs a list of the n-grams"):
            refused.generate(seen_only=True)
    assert model.generate(5, seed=0, balanced=True) == model.generate(5, seed=0)


def is_paired(text):
    marks = "".join(mark for mark in text if mark in "“”()[]")
    while (fewer := re.sub(r"“”|\(\)|\[\]", "", marks)) != marks:
        marks = fewer
    return not marks


@pytest.mark.parametrize("tokenizer", ["word", "whitespace", "char"])
def test_balanced_samples_of_a_novel(tokenizer):
    model = ng.fit(ng.load_corpus("austen/emma"), tokenizer=tokenizer)
    options = {"seed": 0, "seen_only": True}
    assert not all(map(is_paired, model.generate(1000, **options)))
    texts = model.generate(1000, balanced=True, novel=True, **options)
    assert all(map(is_paired, texts)) and any("“" in text for text in texts)


def test_balanced_conditions_the_distribution():
    model = ng.fit(["(a)", "a", "a"], 2, smoothing=ng.MLE())
    assert shares(model.generate(DRAWS, seed=0, balanced=True)) == about({"a": 0.8, "(a)": 0.2})
    assert set(model.generate(50, seed=0, balanced=True, prompt="(")) == {"(a)"}
    assert set(model.generate(50, seed=0, balanced=True, prompt="1) a")) == {"1) a"}
    with pytest.raises(ValueError, match="0 closed their quotes and brackets"):
        model.generate(balanced=True, prompt="[a", timeout=0.1)


LAYERED = {
    "kneser-ney": ng.fit,
    "unigram": partial(ng.fit, order=1, smoothing=ng.AddK()),
    "unsmoothed": partial(ng.fit, smoothing=ng.MLE(), min_count=2),
    "add-k": partial(ng.fit, smoothing=ng.AddK(0.01)),
    "stupid": partial(ng.fit, smoothing=ng.StupidBackoff()),
    "compact": lambda texts, **options: ng.fit(texts, **options).prune(8000).compact(4),
    "unbounded": partial(ng.fit_unbounded, min_count=2),
    "mixture": lambda texts, **options: ng.mix(
        [
            ng.fit(texts[:600], 2, min_count=2, **options),
            ng.fit_unbounded(texts[400:], **options),
            ng.mix([ng.fit(texts[n::3], smoothing=ng.MLE(), **options) for n in (0, 1)]),
        ],
        [0.2, 0.3, 0.5],
    ),
}


@pytest.mark.parametrize("boundaries", [True, False])
@pytest.mark.parametrize("kind", LAYERED)
def test_layers_give_the_very_texts_of_whole_distributions(austen, kind, boundaries):
    model = LAYERED[kind](austen[:1200], boundaries=boundaries)
    request = draw.Request(np.int32([]), 0, 0, 12, 8)
    choices = [(1,), (0,), (0.7,), (1, 5), (1, 900), (1, None, 0.9), (3, 2000, 0.6), (0.05, 3, 1)]
    for source in (model, seen_in(model)):
        assert source.groups is not None
        whole = copy.copy(source)
        whole.groups = None
        for options in choices:
            ours, expected = (
                draw_stepwise(route, Sampling(*options), request, [1, 3])
                for route in (source, whole)
            )
            assert all(map(np.array_equal, ours, expected, strict=True)), options


@pytest.mark.parametrize("options", [{}, {"top_k": 300}, {"temperature": 0.8, "top_p": 0.9}])
def test_layers_follow_the_whole_distribution_and_never_write_it(austen, options, monkeypatch):
    model, points = LAYERED["mixture"](austen[:1200]), (np.arange(DRAWS) + 0.5) / DRAWS
    state = model.states_after(model.encode_context("It was")[None])
    scores = model.scores_after(state)[0]
    scores[UNKNOWN_CODE] = -np.inf
    monkeypatch.setattr(model, "scores_after", None)
    tokens = _next_tokens(model, Sampling(**options), state.repeat(DRAWS, axis=0), points)
    due = DRAWS * reshape(scores, **options).cumsum()
    assert np.abs(np.bincount(tokens, minlength=len(scores)).cumsum() - due).max() <= 0.501


@pytest.mark.parametrize("kind", [kind for kind in LAYERED if kind != "stupid"])
def test_layers_give_the_entropy_of_the_whole_distribution(austen, kind):
    model = LAYERED[kind](austen[:1200])
    texts = [[], ["It", "was", "a"], ["xqz", "the"], ["It", "was"]]
    for text, rows in zip(texts, model.surprisals(texts, entropy=True), strict=True):
        whole = np.array([model.distribution(text[:stop]) for stop in range(len(text) + 1)])
        expected = -(whole * np.log(np.where(whole == 0, 1, whole))).sum(axis=1)
        assert [row.entropy for row in rows] == pytest.approx(expected, nan_ok=True)
