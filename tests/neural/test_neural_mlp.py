"""What the MLP learns, and how it scores."""

import math

import numpy as np
import pytest
from networks import CLASSIC, fit

import ngram_nb as ng

pytest.importorskip("torch")

from ngram_nb.neural import objectives, steps
from ngram_nb.neural.mlp import padded_contexts


def test_mlp_learns_from_weights():
    model = fit(["a b", "a c"], "mlp", weights=[3, 1], epochs=400, dropout=0)
    assert model.prob("b", "a") == pytest.approx(0.75, abs=0.02)


def test_a_sampled_softmax_learns_the_true_probabilities(monkeypatch):
    "Without its correction, the common word would get far too little."
    monkeypatch.setattr(steps, "EXTRA", 10)
    words = ["the"] * 300 + [f"w{number}" for number in range(300)]
    options = {"order": 1, "boundaries": False, "batch_size": 20, "weight_decay": 0, "dropout": 0}
    model = fit([words], "mlp", learning_rate=0.03, **options)
    assert model.prob("the") == pytest.approx(0.5, abs=0.05)


def test_bfloat16_changes_the_arithmetic_but_hardly_the_loss(names, monkeypatch):
    def trained(short):
        monkeypatch.setattr(objectives, "bfloat16_pays", lambda _: short)
        return fit(names[0][:100], "mlp", tokenizer="char").history["train"]

    single, short = trained(False), trained(True)
    assert short != single and short == pytest.approx(single, abs=0.01)


def test_default_mlp_beats_kneser_ney_on_a_few_names(names):
    train, valid = names[0][:200], names[1][:500]
    mlp = ng.fit_neural(train, 8, network="mlp", tokenizer="char")
    for order in (2, 3, 6):
        assert mlp.evaluate(valid).loss < ng.fit(train, order, **CLASSIC).evaluate(valid).loss


def test_mlp_uses_a_context_that_is_too_long_for_a_table(names):
    train, valid = names[0][:3000], names[1]
    mlp = ng.fit_neural(train, 6, network="mlp", tokenizer="char", hidden=64, epochs=5)
    for order in (2, 6):
        assert (
            mlp.evaluate(valid).loss < ng.fit_neural(train, order, **CLASSIC).evaluate(valid).loss
        )


def test_default_mlp_learns_a_tiny_corpus():
    model = ng.fit_neural(ng.load_corpus("toy"), 2, network="mlp")
    assert model.prob("I") == pytest.approx(0.8, abs=0.05)
    assert model.prob("saw", "I") == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize("boundaries", [True, False])
@pytest.mark.parametrize("order", [1, 2, 5])
def test_mlp_scores_tokens_as_it_predicts_them(owl, order, boundaries):
    model = fit(owl, "mlp", order=order, boundaries=boundaries)
    tokens = ["cats", "hunt", "frogs", "mice", "hide", "owls"]
    rows = model.surprisal(tokens)
    for position, row in enumerate(rows):
        distribution = model.distribution(tokens[:position])
        assert distribution.sum() == pytest.approx(1, abs=1e-12)
        assert not distribution[~model.vocabulary.predictable].any()
        assert distribution[model.vocabulary.codes([row.token])[0]] == pytest.approx(
            math.exp(-row.surprisal)
        )
        assert row.order == min(position + 1 + boundaries, order)
    assert model.score([*owl, ""]) == pytest.approx([model.score(text) for text in [*owl, ""]])


def test_padded_contexts_never_cross_a_text():
    contexts = padded_contexts(np.array([5, 6, 1, 7, 1], np.int32), 3)
    assert contexts.tolist() == [[0, 0, 0], [0, 0, 5], [0, 5, 6], [0, 0, 0], [0, 0, 7]]


def test_mlp_scores_a_large_vocabulary_in_small_pieces():
    words = [f"w{number}" for number in range(14_000)]
    model = fit([words], "mlp", epochs=1)
    sizes = []
    model.network.register_forward_hook(lambda _, __, logits: sizes.append(logits.numel()))
    assert math.isfinite(model.score([words[:2000]])[0])
    assert len(sizes) > 1 and max(sizes) <= 2**20
