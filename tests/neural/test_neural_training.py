"""The training loop: its history, when it stops, its seeds and its progress bar."""

import io
import random
import sys

import numpy as np
import pytest
from IPython.display import DisplayHandle
from networks import each_network, fit

import ngram_nb as ng
from ngram_nb.workspace.progress import Bar

torch = pytest.importorskip("torch")

from ngram_nb.neural import objectives  # noqa: E402


@each_network
@pytest.mark.parametrize("boundaries", [True, False])
@pytest.mark.parametrize("order", [1, 2, 4])
def test_history_is_the_loss_over_all_tokens(owl, network, order, boundaries):
    valid = ["owls hunt frogs", "", "mice hunt owls hide"]
    model = fit(owl, network, order=order, boundaries=boundaries, valid=valid)
    kept = np.argmin(model.history["valid"])
    for part, texts in [("train", owl), ("valid", valid)]:
        assert model.history[part][kept] == pytest.approx(model.evaluate(texts).loss, abs=1e-5)


@each_network
def test_history_counts_weights(owl, network):
    model = fit(owl, network, weights=[3, 1, 0, 1], epochs=4)
    assert list(model.history) == ["train"] and len(model.history["train"]) == 4
    copies = [owl[0]] * 3 + [owl[1], owl[3]]
    assert model.history["train"][-1] == pytest.approx(model.evaluate(copies).loss, abs=1e-5)


def test_a_long_corpus_is_measured_on_a_sample_and_validation_texts_whole(names, monkeypatch):
    monkeypatch.setattr(objectives, "MEASURED", 1000)
    train, valid = names[0][:600], names[1][:300]
    options = {"tokenizer": "char", "epochs": 1, "valid": valid, "weights": [1] * 599 + [300]}
    model = fit(train, "mlp", **options)
    copies = train + train[-1:] * 299
    assert model.history["train"] == pytest.approx([model.evaluate(copies).loss], abs=0.05)
    assert model.history["valid"] == pytest.approx([model.evaluate(valid).loss], abs=1e-5)


def test_early_stopping_keeps_the_best_epoch(names):
    train, valid = names[0][:60], names[1][:200]
    model = fit(train, "mlp", tokenizer="char", hidden=128, epochs=200, valid=valid, patience=4)
    losses = model.history["valid"]
    assert np.argmin(losses) + 1 + 4 == len(losses) < 200
    assert model.evaluate(valid).loss == pytest.approx(min(losses), abs=1e-5)


def test_seed_decides_the_mlp_and_line_order_does_not(names):
    train = names[0][:200]
    first, reordered, reseeded = (
        fit(texts, "mlp", tokenizer="char", seed=seed).score(train)
        for texts, seed in [(train, 1), (train[::-1], 1), (train, 2)]
    )
    assert (first == reordered).all() and (first != reseeded).all()


@each_network
def test_global_random_state_is_left_alone(owl, network, tmp_path):
    def state():
        return torch.get_rng_state().tolist(), random.getstate()

    before = state()
    fit(owl, network).save(tmp_path / "model.ngram")
    ng.load(tmp_path / "model.ngram").generate(3, seed=0)
    assert state() == before


@each_network
def test_fits_where_gradients_are_switched_off(owl, network):
    with torch.no_grad():
        model = fit(owl, network)
    assert model.history == fit(owl, network).history


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.mark.parametrize(
    ("stream", "progress", "shown"),
    [
        (Terminal, None, True),
        (Notebook, None, True),
        (io.StringIO, None, False),
        (io.StringIO, True, True),
        (Terminal, False, False),
        (Notebook, False, False),
    ],
)
def test_progress_bar_shows_for_people(owl, monkeypatch, stream, progress, shown):
    monkeypatch.setattr(
        "ngram_nb.workspace.progress.Bar", lambda **options: Bar(**options | {"delay": 0})
    )
    monkeypatch.setattr(sys, "stderr", stream())
    lines = []
    for method in ("display", "update"):
        monkeypatch.setattr(DisplayHandle, method, lambda _, data, raw: lines.extend(data.values()))
    ng.fit_neural(owl, progress=progress)
    assert (
        "Training" in ("".join(lines) if stream is Notebook else sys.stderr.getvalue())
    ) == shown
    assert not "".join(lines[-1:]) and not (stream is Notebook and sys.stderr.getvalue())
    assert not sys.stderr.getvalue().rstrip("\r").split("\r")[-1].strip()
