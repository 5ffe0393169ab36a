"""Pruning meets its target, leaves a distribution, and loses as little as it claims."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram_nb as ng
from ngram_nb.engine.codes import END_CODE, RESERVED, START_CODE
from ngram_nb.models import pruning
from ngram_nb.models.table import TableModel

SMOOTHERS = [
    ng.KneserNey(),
    ng.KneserNey(discount=0.75),
    ng.AbsoluteDiscounting(),
    ng.WittenBell(),
    ng.Katz(),
    ng.JelinekMercer(),
]
corpora = st.lists(st.text("abc", min_size=1, max_size=7), min_size=1, max_size=12)
options = st.fixed_dictionaries(
    {
        "order": st.integers(2, 5),
        "tokenizer": st.just("char"),
        "smoothing": st.sampled_from(SMOOTHERS),
        "boundaries": st.booleans(),
        "closed_vocabulary": st.booleans(),
    }
)


def with_table(model, table):
    return TableModel(model.basis.without_texts(), table, "pruned")


def pruned(model, longer):
    "`model` with its unigrams and at most this many `longer` n-grams."
    return with_table(model, pruning.prune_table(model.table, model.boundaries, longer))


def distributions(model):
    "A row for every context there is, up to the model's order."
    codes = range(RESERVED - 1, model.vocabulary.size)
    contexts = (list(itertools.product(codes, repeat=n)) for n in range(model.order))
    return np.exp(np.concatenate([model.next_scores(np.array(c, np.int32)) for c in contexts]))


def ngrams(model):
    "The codes of the n-gram in each row of the table."
    orders = range(1, model.order + 1)
    return [tuple(codes) for n in orders for codes in model.table.ngrams(n).tolist()]


def chain_of(model):
    "Every history that the model can tell apart, and its share of the text that it writes."
    codes = range(RESERVED - 1, model.vocabulary.size)
    histories = [h for n in range(model.order) for h in itertools.product(codes, repeat=n)]
    moves = np.zeros((len(histories), len(histories)))
    for row, history in enumerate(histories):
        after = np.exp(model.next_scores(np.array([history], np.int32))[0])
        moves[row, 0] = after[END_CODE]
        for code in codes:
            moves[row, histories.index((*history, code)[1 - model.order :])] += after[code]
    return histories, np.linalg.matrix_power(moves, 1024)[0]


def relative_entropy(model, other):
    old, new = distributions(model)[:, END_CODE:], distributions(other)[:, END_CODE:]
    return chain_of(model)[1] @ (old * np.log(old / new)).sum(axis=1)


@given(corpora, options, st.integers(0, 40), st.integers(0, 40))
def test_pruning_once_or_twice_leaves_a_whole_model(texts, options, first, second):
    model = ng.fit(texts, **options)
    for target in first, second:
        small = pruned(model, target)
        assert sum(small.sizes[1:]) == min(target, sum(model.sizes[1:]))
        assert (small.order, small.sizes[0]) == (model.order, model.sizes[0])
        kept = set(ngrams(small))
        assert kept <= set(ngrams(model))
        assert all({gram[1:], gram[:-1]} <= kept for gram in kept if len(gram) > 1)
        rows = distributions(small)
        np.testing.assert_allclose(rows.sum(axis=1), 1, atol=1e-9)
        assert (rows[distributions(model) > 0] > 0).all()
        assert not rows[:, ~model.vocabulary.predictable].any()
        model = small


@given(corpora, options, st.integers(0, 30), st.randoms())
def test_line_order_does_not_matter(texts, options, target, random):
    shuffled = random.sample(texts, len(texts))
    one, other = (pruned(ng.fit(lines, **options), target) for lines in (texts, shuffled))
    assert ngrams(one) == ngrams(other)
    np.testing.assert_array_equal(distributions(one), distributions(other))


def test_the_original_is_left_alone(owl):
    model = ng.fit(owl)
    before = distributions(model)
    pruned(model, 3)
    np.testing.assert_array_equal(distributions(model), before)


def test_a_model_within_its_target_is_unchanged(owl):
    for model, target in [(ng.fit(owl), 10**30), (ng.fit(owl, order=1), 0)]:
        np.testing.assert_array_equal(distributions(pruned(model, target)), distributions(model))


@pytest.mark.parametrize("smoothing", SMOOTHERS, ids=repr)
@pytest.mark.parametrize("steps, tolerance", [(pruning.SETTLING_STEPS, 0.02), (500, 1e-3)])
def test_context_shares_are_those_of_the_markov_chain(
    owl, smoothing, steps, tolerance, monkeypatch
):
    monkeypatch.setattr(pruning, "SETTLING_STEPS", steps)
    model = ng.fit(owl, smoothing=smoothing)
    survey, (histories, shares) = pruning.survey_of(model.table), chain_of(model)
    found = pruning.context_shares(survey, pruning.state_shares(survey, True))
    for context, share in zip(ngrams(model), found, strict=False):
        ending = [(START_CODE, *history)[-len(context) :] == context for history in histories]
        assert share == pytest.approx(shares[ending].sum(), abs=tolerance)


@pytest.mark.parametrize("smoothing", SMOOTHERS, ids=repr)
@pytest.mark.parametrize("steps, tolerance", [(pruning.SETTLING_STEPS, 0.15), (500, 0.01)])
def test_a_cost_is_the_relative_entropy_of_dropping_that_row(
    owl, smoothing, steps, tolerance, monkeypatch
):
    monkeypatch.setattr(pruning, "SETTLING_STEPS", steps)
    model = ng.fit(owl, smoothing=smoothing)
    survey = pruning.survey_of(model.table)
    shares = pruning.context_shares(survey, pruning.state_shares(survey, True))
    costs = pruning.row_costs(survey, shares)
    for row in range(model.table.rows(3).start, len(costs)):
        without = pruning.keep_rows(survey, np.arange(len(costs)) != row).table
        expected = relative_entropy(model, with_table(model, without))
        assert costs[row] == pytest.approx(expected, rel=tolerance, abs=1e-12)


@pytest.mark.parametrize("smoothing", [ng.KneserNey(), ng.Katz()], ids=repr)
@pytest.mark.parametrize("target", [300, 3000])
def test_more_settling_would_change_perplexity_by_under_half_a_percent(
    names, smoothing, target, monkeypatch
):
    model = ng.fit(names[0], 4, tokenizer="char", smoothing=smoothing)
    shipped = pruned(model, target).evaluate(names[1]).loss
    monkeypatch.setattr(pruning, "SETTLING_STEPS", 500)
    assert shipped == pytest.approx(pruned(model, target).evaluate(names[1]).loss, abs=0.005)


@pytest.mark.parametrize("smoothing", SMOOTHERS, ids=repr)
@pytest.mark.parametrize("target", [0, 4, 10])
def test_refitting_comes_closer_to_the_original(owl, smoothing, target, monkeypatch):
    model = ng.fit(owl, smoothing=smoothing)
    refitted = relative_entropy(model, pruned(model, target))
    monkeypatch.setattr(pruning, "REFITTING_STEPS", 0)
    assert refitted < relative_entropy(model, pruned(model, target))


@given(corpora, options)
def test_refitting_a_whole_table_changes_nothing(texts, options):
    model = ng.fit(texts, **options)
    old, kept = pruning.survey_of(model.table), np.ones(sum(model.table.sizes), bool)
    new, states = pruning.keep_rows(old, kept), pruning.state_shares(old, model.boundaries)
    pruning.refit(new, *pruning.expected_counts(old, kept, states))
    refitted = distributions(with_table(model, new.table))
    np.testing.assert_allclose(refitted, distributions(model), atol=1e-9)


def test_kneser_ney_cut_to_unigrams_gives_frequencies_not_continuation_counts(names):
    train, valid, _ = names
    unigrams = pruned(ng.fit(train, order=4, tokenizer="char"), 0)
    counted = ng.fit(train, order=1, tokenizer="char")
    assert unigrams.evaluate(valid).loss == pytest.approx(counted.evaluate(valid).loss, abs=0.005)


def test_more_ngrams_give_a_lower_loss_and_beat_a_lower_order(names):
    train, valid, _ = names
    model, trigram = (ng.fit(train, order=order, tokenizer="char") for order in (6, 3))
    sizes = [0, 300, 3000, sum(trigram.sizes[1:]), 30_000]
    losses = [pruned(model, size).evaluate(valid).loss for size in sizes]
    assert losses == sorted(losses, reverse=True)
    assert losses[3] < trigram.evaluate(valid).loss


@pytest.mark.parametrize("kind, tolerance", [(np.float64, 1e-6), (np.float32, 1e-5)])
@pytest.mark.parametrize("smoothing", SMOOTHERS, ids=repr)
@pytest.mark.parametrize("weight", [1, 1e4, 1e9])
def test_contexts_that_have_seen_nearly_everything(kind, tolerance, smoothing, weight, monkeypatch):
    monkeypatch.setattr("ngram_nb.engine.building.rows.float_type", lambda size: kind)
    texts = ["".join(letters) for letters in itertools.product("ab", repeat=4)] + ["a" * 30, "bc"]
    weights = [weight] * (len(texts) - 1) + [1]
    model = ng.fit(texts, order=5, tokenizer="char", smoothing=smoothing, weights=weights)
    for target in range(0, sum(model.sizes[1:]), 7):
        small = pruned(model, target)
        assert small.table.log_probability.dtype == kind
        rows = distributions(small)
        np.testing.assert_allclose(rows.sum(axis=1), 1, atol=tolerance)
        assert (rows[:, END_CODE:] > 0).all()


@given(corpora, options, st.integers(0, 30), st.randoms())
def test_a_table_that_lacks_suffixes(texts, options, target, random):
    model = ng.fit(texts, **options)
    survey, kept = pruning.survey_of(model.table), np.ones(sum(model.table.sizes), bool)
    for row in range(model.vocabulary.size, len(kept)):
        kept[row] = kept[survey.context[row]] and random.random() < 0.7
    holed = with_table(model, pruning.keep_rows(survey, kept).table)
    for table_model in holed, pruned(holed, target):
        np.testing.assert_allclose(distributions(table_model).sum(axis=1), 1, atol=1e-9)


@pytest.mark.parametrize("smoothing", [ng.KneserNey(), ng.AddK(0.5)], ids=repr)
@pytest.mark.parametrize("closed_vocabulary", [False, True])
def test_the_target_counts_ngrams_of_every_length(owl, smoothing, closed_vocabulary):
    model = ng.fit(owl, smoothing=smoothing, closed_vocabulary=closed_vocabulary)
    for target in range(model.sizes[0], sum(model.sizes) + 1):
        small = model.prune(target)
        assert sum(small.sizes) == target
        np.testing.assert_allclose(distributions(small).sum(axis=1), 1)


def test_what_cannot_be_pruned(owl):
    with pytest.raises(ValueError, match="at least 9, since pruning keeps all the unigrams"):
        ng.fit(owl).prune(8)
    with pytest.raises(TypeError, match="whole number"):
        ng.fit(owl).prune(0.5)
    for smoothing in ng.MLE(), ng.StupidBackoff():
        with pytest.raises(ValueError, match="Pruning needs"):
            ng.fit(owl, smoothing=smoothing).prune(12)


def test_a_pruned_model_still_avoids_its_training_texts(owl):
    assert not set(owl) & set(ng.fit(owl).prune(20).generate(30, seed=0, novel=True))


@pytest.mark.parametrize("name", ["owl.kenlm3", "owl.irstlm3", "missing_prefix"])
def test_other_toolkits_files_sum_to_one_once_pruned(cases, name):
    model = ng.load(cases / f"{name}.arpa")
    for target in range(model.sizes[0], sum(model.sizes)):
        np.testing.assert_allclose(distributions(model.prune(target)).sum(axis=1), 1)


@pytest.mark.parametrize("longer", [0, 50, 5000, 100_000])
def test_kenlm_scores_a_pruned_file_as_we_do(austen, longer, tmp_path):
    kenlm = pytest.importorskip("kenlm")
    model = ng.fit(austen[:4000], order=5)
    small, held_out = model.prune(model.sizes[0] + longer), austen[3900:4100]
    small.save(tmp_path / "small.arpa")
    peer = kenlm.Model(str(tmp_path / "small.arpa"))
    theirs = [peer.score(" ".join(model.tokenizer.split(text))) for text in held_out]
    np.testing.assert_allclose(small.score(held_out) / np.log(10), theirs, rtol=1e-5)
    again = ng.load(tmp_path / "small.arpa")
    np.testing.assert_allclose(again.score(held_out), small.score(held_out), rtol=1e-6)
