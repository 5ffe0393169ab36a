"""The compact layout answers as the hashed one does, but for the rounding of its numbers."""

import json
import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_smoothing import CASES, contexts_of, corpora, fit, options, orders

import ngram_nb as ng
from ngram_nb import kenlm
from ngram_nb.engine.layouts import pieces
from ngram_nb.engine.layouts.packing import compacted, unpacked
from ngram_nb.engine.layouts.quantising import Quantiser
from ngram_nb.explore.orders import contributions
from ngram_nb.inference.sampling.seen import seen_in
from ngram_nb.models.table import TableModel


def assert_same_answers(model, compact, texts, contexts):
    "Every route to a score, compared to within the precision of a sum."
    codes = np.concatenate([[*model.encode_context(text), 1] for text in texts]).astype(np.int32)

    def answers(model):
        yield from model.token_scores(codes)
        yield model.fragment_scores(codes)
        yield [model.score(text) for text in texts]
        for context in contexts:
            state = model.states_after(model.encode_context(context)[None])
            yield model.scores_after(state)
            layers, lengths = seen_in(model).offers(state)
            yield from (seen_in(model).scores_after(state), lengths)
            yield [layer.weights * layer.sums() for layer in layers]
            scores, states = model.step(model.start(context), list(model.vocabulary)[:50])
            yield scores
            yield [states.index(state) for state in states]  # the same states are equal

    assert compact.sizes == model.sizes
    for expected, actual in zip(answers(model), answers(compact), strict=True):
        np.testing.assert_allclose(actual, expected, rtol=1e-12)


def quantise(values, bits, exact=math.nan):
    quantiser = Quantiser(values, bits, exact)
    return quantiser.levels, quantiser.positions(values)


@pytest.fixture(scope="module")
def sentences(austen):
    return austen[:3000], austen[3000:3400]


@pytest.fixture(scope="module")
def model(sentences):
    return ng.fit(sentences[0], 5)


@pytest.fixture(scope="module")
def compact(model):
    return model.compact()


@given(st.sampled_from(list(CASES)), corpora, orders, options)
def test_every_smoother_gives_the_same_answers(case, texts, order, options):
    model, contexts = fit(case, texts, order, **options), contexts_of(texts)
    assert_same_answers(model, model.compact(), texts + contexts, contexts)


@given(corpora, orders, st.floats(0, 1), st.integers(0, 1000))
def test_any_rows_may_be_missing(texts, order, share, seed):
    "Whole orders included, and the suffixes of rows that stay."
    full, random = fit("kneser-ney", texts, order, boundaries=True), np.random.default_rng(seed)
    kept = random.random(sum(full.table.sizes)) < share
    kept[full.table.rows(1)] = True
    for rows in map(full.table.rows, range(2, order + 1)):
        kept[rows] &= kept[full.table.contexts(rows)]
    table = full.table.keeping(kept)
    for numbers in table.numbers:
        numbers[:] = -random.integers(0, 4, len(numbers))
    assert all(map(np.array_equal, unpacked(compacted(table, 8)), table, strict=True))
    model, contexts = TableModel(full.basis, table, "random"), contexts_of(texts)
    assert_same_answers(model, model.compact(), texts + contexts, contexts)


@pytest.mark.parametrize("size", [None, 40_000])
@pytest.mark.parametrize("bits", [3, 8, 16])
def test_a_model_of_many_blocks_equals_its_rounded_numbers(model, sentences, size, bits):
    model = model.prune(size) if size else model
    compact, texts = model.compact(bits), sentences[0][:200] + sentences[1]
    rounded = TableModel(model.basis, unpacked(compact.table), "rounded")
    assert np.array_equal(rounded.table.keys, model.table.keys)
    for order in range(2, 6):
        exact, stored = (m.table.log_probability[m.table.rows(order)] for m in (model, rounded))
        levels, positions = quantise(exact, bits)
        assert np.array_equal(stored, levels[positions]) and len(set(stored)) <= 2**bits
    assert_same_answers(rounded, compact, texts, [text[:25] for text in texts[::40]])


@pytest.mark.parametrize("kind", ["words", "letters", "pruned", "plain counts"])
def test_neither_pieces_nor_threads_change_a_byte(sentences, monkeypatch, kind):
    texts = sentences[0][:150]
    table = {
        "words": lambda: ng.fit(texts, 4),
        "letters": lambda: ng.fit(texts[:40], 7, tokenizer="char"),
        "pruned": lambda: ng.fit(texts, 4).prune(4000),
        "plain counts": lambda: ng.fit(texts, 3, smoothing=ng.MLE()),
    }[kind]().table

    def parts():
        return [np.asarray(part).tobytes() for part in compacted(table, 5)]

    expected = parts()
    assert max(table.sizes) <= pieces.PIECE
    for piece, threads in (64, "1"), (64, "3"), (448, "2"):
        monkeypatch.setattr(pieces, "PIECE", piece)
        monkeypatch.setenv("NGRAM_NB_THREADS", threads)
        assert parts() == expected


def test_making_it_takes_few_bytes_an_ngram(austen, monkeypatch):
    "The pieces are as small beside this model as the usual ones are beside a large one."
    model = ng.fit(austen, 5)
    monkeypatch.setattr(pieces, "PIECE", 4096)
    monkeypatch.setenv("NGRAM_NB_THREADS", "2")
    model.compact()  # compiling takes memory
    tracemalloc.start()
    try:
        model.compact()
        assert tracemalloc.get_traced_memory()[1] < 8 * sum(model.sizes)
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["missing_prefix", "owl.irstlm3", "harbour.kenlm3"])
def test_files_of_other_toolkits(cases, owl, name):
    model = ng.load(cases / f"{name}.arpa")
    texts = [*owl, *ng.read_texts(cases / "harbour.txt"), "red fox", "fox red fox red"]
    assert_same_answers(model, model.compact(), texts, ["", "red", "red fox", *texts[:4]])


@pytest.mark.parametrize("kind", ["cut off", "merged", "merged from compact", "word list"])
def test_tables_that_were_made_smaller_or_joined(sentences, kind):
    first, second = ng.fit(sentences[0][:300], 4), ng.fit(sentences[0][300:500], 3)
    model = {
        "cut off": lambda: ng.fit(sentences[0], 4, cutoffs=[0, 0, 1]),
        "merged": ng.mix([first.prune(8000), second]).merge,
        "merged from compact": ng.mix([first.compact(), second]).merge,
        "word list": lambda: ng.fit(sentences[0][:300], 3, vocabulary=["I", "am", "unseen"]),
    }[kind]()
    texts = sentences[0][:50] + sentences[1][:50]
    assert_same_answers(model, model.compact(16), texts, [text[:25] for text in texts[::20]])


def test_a_stored_file_still_opens(cases):
    "It stands for the ones that users hold. Never write it again."
    expected = json.loads((cases / "format_2" / "scores.json").read_text())["compact"]
    scores = ng.load(cases / "format_2" / "compact.ngram").score(list(expected))
    assert scores == pytest.approx(list(expected.values()), abs=1e-5)


@given(
    st.lists(st.floats(-1e30, 10) | st.sampled_from([-math.inf, math.nan, 0]), max_size=60),
    st.integers(2, 5),
)
def test_each_number_gets_its_nearest_level(numbers, bits):
    values = np.array(numbers, float)
    levels, positions = quantise(values, bits, exact=0)
    special = ~np.isfinite(values) | (values == 0)
    np.testing.assert_array_equal(levels[positions][special], values[special])
    assert len(levels) <= 2**bits and np.isfinite(levels[positions][~special]).all()
    for value, level in zip(values[~special], levels[positions][~special], strict=True):
        others = levels[np.isfinite(levels) & (levels != 0)]
        assert abs(value - level) <= abs(value - others).min(initial=np.inf) * (1 + 1e-9) + 1e-300


@pytest.mark.parametrize("smoothing", [ng.KneserNey(), ng.Katz(), ng.WittenBell(), ng.AddK(0.01)])
def test_eight_bits_keep_the_perplexity_in_a_sixth_of_the_room(sentences, smoothing, tmp_path):
    model = ng.fit(sentences[0], 5, smoothing=smoothing)
    compact = model.compact()
    expected = model.evaluate(sentences[1]).perplexity
    assert compact.evaluate(sentences[1]).perplexity == pytest.approx(expected, rel=0.005)
    for text in sentences[1][:20]:
        assert compact.distribution(text[:20]).sum() == pytest.approx(1, abs=0.03)
    model.save(tmp_path / "full.ngram"), compact.save(tmp_path / "compact.ngram")
    assert (tmp_path / "compact.ngram").stat().st_size < (
        tmp_path / "full.ngram"
    ).stat().st_size / 6


@pytest.mark.parametrize("seen_only", [False, True])
def test_samples_follow_the_scores_of_a_long_line(sentences, seen_only):
    compact, draws = ng.fit(sentences[0], 3, min_count=2).compact(), 20_000
    source, context = seen_in(compact) if seen_only else compact, compact.encode_context("of the")
    shares = np.exp(source.scores_after(source.states_after(context[None]))[0] / 0.7)
    shares[:3] = 0
    texts = compact.generate(
        draws, seed=0, prompt="of the", max_tokens=1, temperature=0.7, seen_only=seen_only
    )
    codes = compact.vocabulary.codes(compact.tokens_of(text)[-1] for text in texts)
    expected, drawn = draws * shares / shares.sum(), np.bincount(codes, minlength=len(shares))
    assert (abs(drawn - expected) <= 4.5 * np.sqrt(expected) + 3 * (expected > 0)).all()


def test_a_mapped_file_is_used_as_it_lies(austen, tmp_path):
    "What a query allocates grows with the vocabulary, not with the n-grams."
    ng.fit(austen[:4000], 12, tokenizer="char").compact().save(path := tmp_path / "model.ngram")

    def use():
        model = ng.load(path, mmap=True)
        model.score(austen[:3]), model.score("It is"), model.predict("It"), model.complete("It i")
        model.step(model.start("It"), " "), model.generate(seed=0, max_tokens=20)

    use()  # compiling takes memory
    tracemalloc.start()
    try:
        use()
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 10
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("mmap", [False, True])
def test_a_damaged_file_gives_an_error(compact, tmp_path, mmap):
    compact.save(path := tmp_path / "model.ngram")
    whole = path.read_bytes()
    for place in np.linspace(8, len(whole) - 1, 25, dtype=int):
        flipped = whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]
        for kind, damaged in enumerate([flipped, whole[:place]]):
            (path := tmp_path / f"{place}.{kind}.ngram").write_bytes(damaged)
            with pytest.raises(ValueError, match="damaged or cut short"):
                ng.load(path, mmap=mmap)


def test_it_prunes_mixes_and_is_written_as_arpa(model, compact, sentences, tmp_path):
    texts = sentences[1]
    assert "quantised to 8 bits" in repr(compact) and "quantised" not in repr(model)
    compact.save(tmp_path / "model.arpa"), compact.save(tmp_path / "model.ngram")
    assert ng.load(tmp_path / "model.arpa").score(texts) == pytest.approx(compact.score(texts))
    line = " ".join(compact.tokens_of(texts[0]))
    theirs = kenlm.Model(tmp_path / "model.ngram").score(line) * math.log(10)
    assert theirs == pytest.approx(compact.score(texts[0]))
    pruned, expected = (m.prune(30_000).evaluate(texts).perplexity for m in (compact, model))
    assert pruned == pytest.approx(expected, rel=0.01)
    assert ng.mix([compact, model]).score(texts) == pytest.approx(model.score(texts), rel=0.01)
    assert compact.compact().score(texts).tolist() == compact.score(texts).tolist()
    assert sum(contributions(compact, "am", "I")) == pytest.approx(compact.prob("am", "I"), 0.02)
    assert list(compact.complete("I am very mu")) == list(model.complete("I am very mu"))


def test_what_it_cannot_do_is_refused(model, compact, tmp_path):
    for ask in (lambda: compact.count("I am"), compact.counts, lambda: compact.update(["I am"])):
        with pytest.raises(ValueError, match="compact"):
            ask()
    with pytest.raises(ValueError, match="compact model.*novel="):
        compact.generate(novel=True)
    with pytest.raises(ValueError, match="state"):
        compact.step(model.start("I"), "am")
    for bits in (1, 17, 8.5, "8", None, True):
        with pytest.raises((TypeError, ValueError), match="bits"):
            model.compact(bits)
    for other in (ng.mix([model, model]), ng.fit_unbounded(["a b"])):
        with pytest.raises(TypeError, match="can be made compact"):
            other.compact()
    ng.fit(["a b"], smoothing=ng.StupidBackoff()).compact().save(tmp_path / "stupid.ngram")
    with pytest.raises(ValueError, match="only ranks"):
        ng.load(tmp_path / "stupid.ngram").save(tmp_path / "stupid.arpa")
