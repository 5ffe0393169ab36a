"""Three ways to combine text: mixing models, updating one, and weighting lines."""

import itertools
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram_nb as ng

NORMALISED = [
    ng.MLE(),
    ng.AddK(0.5),
    ng.KneserNey(),
    ng.AbsoluteDiscounting(),
    ng.WittenBell(),
    ng.Katz(),
    ng.JelinekMercer(),
]
CONTEXTS = ["".join(letters) for n in range(4) for letters in itertools.product("abz", repeat=n)]
corpora = st.lists(st.text("abcd", min_size=1, max_size=5), min_size=1, max_size=6)
own_options = {
    "order": st.integers(1, 4),
    "tokenizer": st.just("char"),
    "smoothing": st.sampled_from(NORMALISED),
    "closed_vocabulary": st.booleans(),
}
options = st.fixed_dictionaries(own_options | {"boundaries": st.booleans()})


@st.composite
def mixtures(draw):
    boundaries, count = draw(st.booleans()), draw(st.integers(1, 3))
    part = st.builds(ng.fit, corpora, boundaries=st.just(boundaries), **own_options)
    parts = [draw(part) for _ in range(count)]
    if draw(st.booleans()):
        parts[0] = ng.mix([parts[0], draw(part)])
    return ng.mix(parts, [draw(st.integers(1, 5)) for _ in parts])


def unsmoothed(texts, **options):
    return ng.fit(texts, order=2, smoothing=ng.MLE(), **options)


def assert_same(one, other):
    assert list(one.vocabulary) == list(other.vocabulary)
    for context in CONTEXTS:
        np.testing.assert_allclose(one.distribution(context), other.distribution(context))


def by_hand(mixture, context):
    "The mixture's distribution from its parts' own, with dictionaries; empty if undefined."
    tokens, votes = list(mixture.vocabulary), []
    for part, weight in zip(mixture.parts, mixture.weights, strict=True):
        if not np.isnan(part.distribution(context)).any():
            own = part.predict(context)
            lacking = [token for token in tokens if token == ng.UNKNOWN or token not in own]
            shares = {token: own.get(ng.UNKNOWN, 0) / len(lacking) for token in lacking}
            votes.append((weight, own | shares))
    total = sum(weight for weight, _ in votes)
    return {t: sum(weight * own[t] for weight, own in votes) / total for t in tokens if votes}


def test_an_equal_mixture_of_owls_and_cats(owl):
    mixture = ng.mix([unsmoothed(owl), unsmoothed(["cats hunt voles"])])
    assert mixture.weights == (0.5, 0.5)
    assert mixture.prob("voles", "hunt") == pytest.approx(2 / 3)
    assert mixture.predict("hunt", top=2) == pytest.approx({"voles": 2 / 3, "mice": 1 / 3})


@given(mixtures())
def test_a_mixture_is_the_average_of_its_parts_and_sums_to_one(mixture):
    for context in CONTEXTS[:20]:
        if expected := by_hand(mixture, context):
            assert sum(expected.values()) == pytest.approx(1)
            assert mixture.predict(context) == pytest.approx(expected)
            assert {t: mixture.prob(t, context) for t in expected} == pytest.approx(expected)
        else:
            with pytest.raises(ValueError, match="undefined"):
                mixture.predict(context)
            with pytest.raises(ValueError, match="undefined"):
                mixture.prob("a", context)


@given(mixtures(), st.lists(st.text("abcdz", max_size=5), min_size=1, max_size=3))
def test_a_score_is_the_product_of_the_next_token_probabilities(mixture, texts):
    for text, score in zip(texts, mixture.score(texts), strict=True):
        codes = mixture.vocabulary.codes([*text, *[ng.END] * mixture.boundaries])
        factors = [mixture.distribution(text[:n])[code] for n, code in enumerate(codes)]
        assert math.exp(score) == pytest.approx(np.nan_to_num(factors).prod(), rel=1e-9, abs=0)


@given(mixtures(), st.text("abcdz", max_size=5))
def test_single_steps_equal_those_taken_in_a_list(mixture, text):
    state = mixture.start()
    for token in text:
        (expected,), (following,) = mixture.step([state], [token])
        score, state = mixture.step(state, token)
        assert score == pytest.approx(expected) and state == following


def test_a_part_shares_its_unknown_probability_among_the_tokens_it_lacks():
    small = ng.fit(["a a"], order=1, smoothing=ng.AddK(1))  # a: 3/6, </s>: 2/6, <unk>: 1/6
    alone = ng.mix([small, unsmoothed(["b c"])], [1, 0]).predict()
    assert alone == pytest.approx(
        {"a": 1 / 2, "</s>": 1 / 3, "<unk>": 1 / 18, "b": 1 / 18, "c": 1 / 18}
    )


def test_a_mixture_is_closed_only_if_every_part_is():
    closed = [unsmoothed([text], closed_vocabulary=True) for text in ("a b", "c d")]
    assert ng.UNKNOWN not in ng.mix(closed).vocabulary
    assert ng.mix([*closed, ng.fit(["a b"])]).prob("z") > 0


def test_only_tokens_that_no_part_knows_are_unknown(owl):
    mixture = ng.mix([ng.fit(owl, order=2), ng.fit(["frogs hunt flies"], order=3)])
    assert mixture.order == 3
    assert mixture.evaluate(["owls hunt flies daily"]).unknown == 1
    assert [row.order for row in mixture.surprisal("frogs hunt mice")] == [2, 3, 2, 2]


def test_nesting_multiplies_the_weights(owl):
    a, b, c = (ng.fit(owl, order=order) for order in (1, 2, 3))
    nested, flat = ng.mix([ng.mix([a, b], [1, 3]), c]), ng.mix([a, b, c], [1, 3, 4])
    np.testing.assert_allclose(nested.score(owl), flat.score(owl))


def test_weights_are_scaled_to_sum_to_one(owl):
    parts = [ng.fit(owl)] * 2
    assert ng.mix(parts, [0.6, 0.4]).weights == (0.6, 0.4)
    assert ng.mix(iter(parts), np.array([3, 1])).weights == (0.75, 0.25)
    assert ng.mix(parts, [1e308, 1e308]).weights == (0.5, 0.5)


def test_samples_follow_the_mixture(owl):
    mixture = ng.mix([unsmoothed(owl), unsmoothed(["cats hunt flies"])], [1, 3])
    samples = mixture.generate(4000, seed=0)
    for text in set(samples):
        expected = math.exp(mixture.score(text))
        assert samples.count(text) / 4000 == pytest.approx(expected, abs=0.025)


def test_novel_avoids_the_texts_of_every_part():
    mixture = ng.mix([unsmoothed(["owls hunt mice"]), unsmoothed(["cats hunt voles"])])
    assert sorted(mixture.generate(2, seed=0, novel=True)) == ["cats hunt mice", "owls hunt voles"]


def test_tuning_finds_the_best_weights():
    parts = [
        ng.fit([text], 1, tokenizer="char", boundaries=False, smoothing=ng.MLE()) for text in "ab"
    ]
    assert ng.mix(parts, tune_on=["aaab"]).weights == pytest.approx((0.75, 0.25))
    # Neither impossible tokens nor blank texts have a say, and an iterator is read once.
    assert ng.mix(parts, tune_on=iter(["azaab", "", "z"])).weights == pytest.approx((0.75, 0.25))
    with pytest.raises(ValueError, match="no token that any of the models finds possible"):
        ng.mix(parts, tune_on=["zz"])


@pytest.mark.parametrize("smoothing", [ng.MLE(), ng.KneserNey()], ids=repr)
def test_no_other_weights_beat_the_tuned_ones(smoothing):
    train, valid, _ = ng.split(ng.load_corpus("names")[::10], seed=0)
    parts = [
        ng.fit(train, 2, tokenizer="char"),
        ng.fit(train, 4, tokenizer="char", smoothing=smoothing),
    ]
    best = ng.mix(parts, tune_on=valid)
    first, loss = best.weights[0], best.evaluate(valid).loss
    for weight in 0.01, 0.5, 0.99, max(first - 0.01, 0), first + 0.01:
        assert loss <= ng.mix(parts, [weight, 1 - weight]).evaluate(valid).loss + 1e-7


def test_a_mixture_survives_pickling_and_saving(owl, tmp_path):
    mixture = ng.mix([ng.fit(owl), ng.mix([ng.fit(["frogs hunt"]), unsmoothed(owl)])], [1, 2])
    mixture.save(tmp_path / "mixture.ngram")
    for copy in pickle.loads(pickle.dumps(mixture)), ng.load(tmp_path / "mixture.ngram"):
        assert copy.weights == mixture.weights
        np.testing.assert_array_equal(copy.score(owl), mixture.score(owl))


def test_saving_without_texts_leaves_out_those_of_every_part(owl, tmp_path):
    ng.mix([ng.fit(owl), ng.mix([ng.fit(owl)])]).save(tmp_path / "mixture.ngram", texts=False)
    outer, inner = ng.load(tmp_path / "mixture.ngram").parts
    assert not outer.has_texts and not inner.parts[0].has_texts


def test_a_part_from_an_arpa_file(owl, cases):
    loaded = ng.load(cases / "owl.kenlm2.arpa", tokenizer="word")
    mixture = ng.mix([loaded, ng.fit(["frogs hunt flies"])], tune_on=["owls hunt flies"])
    assert mixture.predict("owls hunt") == pytest.approx(by_hand(mixture, "owls hunt"))
    assert mixture.distribution("frogs").sum() == pytest.approx(1)
    with pytest.raises(ValueError, match="does not know its training texts"):
        mixture.generate(novel=True)


@pytest.mark.parametrize(
    "other, message",
    [
        ({"tokenizer": "whitespace"}, "tokenizer='word' and model 2 has tokenizer='whitespace'"),
        ({"tokenizer": str.split}, "same `tokenizer`"),
        ({"lowercase": True}, "same `lowercase`"),
        ({"boundaries": False}, "same `boundaries`"),
        ({"smoothing": ng.StupidBackoff()}, "model 2 do not sum to 1"),
    ],
)
def test_models_that_cannot_be_mixed(owl, other, message):
    with pytest.raises(ValueError, match=message):
        ng.mix([ng.fit(owl), ng.fit(owl, **other)])


@pytest.mark.parametrize(
    "arguments, error, message",
    [
        ({"models": []}, ValueError, "no models"),
        ({"models": ["a.ngram"]}, TypeError, "Item 1 .* not a model"),
        ({"weights": 0.5}, TypeError, "must be a list"),
        ({"weights": {0.4, 0.6}}, TypeError, "must be a list"),
        ({"weights": [1]}, ValueError, "one weight for each model"),
        ({"weights": [2, -1]}, ValueError, "0 or more"),
        ({"weights": [1, math.nan]}, ValueError, "finite"),
        ({"weights": ["1", "2"]}, TypeError, "must be a number"),
        ({"weights": [0, 0]}, ValueError, "All the weights are 0"),
        ({"weights": [1, 1], "tune_on": ["owls"]}, ValueError, "not both"),
        ({"tune_on": "owls hunt"}, TypeError, "not one string"),
        ({"tune_on": []}, ValueError, "empty"),
        ({"tune_on": ["", " "]}, ValueError, "empty"),
    ],
)
def test_wrong_arguments(owl, arguments, error, message):
    with pytest.raises(error, match=message):
        ng.mix(**{"models": [ng.fit(owl)] * 2} | arguments)


def test_models_given_one_by_one_get_the_right_call(owl):
    with pytest.raises(TypeError, match=r"mix\(\[first, second\]\)"):
        ng.mix(ng.fit(owl), ng.fit(owl))


def test_a_mixture_says_what_it_cannot_do(owl, tmp_path):
    mixture = ng.mix([ng.fit(owl)] * 2)
    with pytest.raises(ValueError, match="needs the training texts"):
        mixture.update(owl)
    with pytest.raises(TypeError, match="pruned"):
        mixture.prune(10)
    with pytest.raises(ValueError, match="ARPA"):
        mixture.save(tmp_path / "mixture.arpa")
    assert not list(tmp_path.iterdir())


def test_two_lines_and_two_more_equal_one_fit(owl):
    first = ng.fit(owl[:2])
    updated, whole = first.update(owl[2:]), ng.fit(owl)
    assert updated.counts() == whole.counts()
    assert updated.predict("cats hunt") == whole.predict("cats hunt")
    assert "cats" in updated.vocabulary and "cats" not in first.vocabulary


@given(corpora, corpora, options)
def test_updating_equals_fitting_everything(old, new, options):
    assert_same(ng.fit(old, **options).update(new), ng.fit(old + new, **options))


def test_a_rare_word_can_reach_min_count_through_an_update():
    model = ng.fit(["Owls hunt", "owls hide"], min_count=2, lowercase=True)
    assert "hunt" not in model.vocabulary
    assert model.update(["cats HUNT"]).count("hunt") == 2
    assert list(model.update(["cats HUNT"]).vocabulary) == ["</s>", "<unk>", "hunt", "owls"]


def test_updating_with_nothing_changes_nothing(owl):
    assert ng.fit(owl).update([]).predict("owls") == ng.fit(owl).predict("owls")


def test_weight_three_equals_three_copies(owl):
    weighted, copied = ng.fit(owl, weights=[3, 1, 1, 1]), ng.fit(owl + [owl[0]] * 2)
    assert weighted.counts() == copied.counts()
    assert weighted.predict("owls hunt") == pytest.approx(copied.predict("owls hunt"))


@given(corpora, corpora, options, st.data())
def test_whole_weights_equal_copies_in_a_fit_and_in_an_update(old, new, options, data):
    weights = [data.draw(st.integers(0, 4)) for _ in new]
    copies = [text for text, weight in zip(new, weights, strict=True) for _ in range(weight)]
    expected = ng.fit(old + copies, **options)
    assert_same(ng.fit(old + new, weights=[1] * len(old) + weights, **options), expected)
    assert_same(ng.fit(old, **options).update(new, weights), expected)


@given(corpora, options, st.data())
def test_fractional_weights_give_distributions(texts, options, data):
    weights = [data.draw(st.floats(0.01, 5)) for _ in texts]
    model = ng.fit(texts, weights=weights, **options)
    for context in CONTEXTS:
        total = model.distribution(context).sum()
        assert total == pytest.approx(1) or (options["smoothing"] == ng.MLE() and np.isnan(total))


def test_a_blank_line_takes_its_weight_with_it():
    model = unsmoothed(["a b", "", "a c"], weights=[1, 100, 3])
    assert model.prob("c", "a") == pytest.approx(3 / 4)


@pytest.mark.parametrize(
    "weights, error, message",
    [
        ([1, 1], ValueError, "4 texts but 2"),
        ([1, 1, -1, 1], ValueError, "position 2"),
        ([1, math.inf, 1, 1], ValueError, "finite"),
        (3, TypeError, "must be a list"),
        (["a"] * 4, TypeError, "one number for each text"),
        (dict.fromkeys(["1", "2", "3", "4"], 9), TypeError, r"\.values\(\)"),
    ],
)
def test_wrong_line_weights(owl, weights, error, message):
    with pytest.raises(error, match=message):
        ng.fit(owl, weights=weights)
    with pytest.raises(error, match=message):
        ng.fit(owl).update(owl, weights)
