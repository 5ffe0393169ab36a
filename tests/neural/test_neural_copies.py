"""A network gives the same scores when it is saved, pickled, or shared between workers."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from networks import each_network, fit

import ngram_nb as ng

pytest.importorskip("torch")


def test_a_large_vocabulary_ties_its_vectors_and_saves_as_any_mlp(tmp_path):
    words = [f"w{number}" for number in range(1100)]
    model = fit([words], "mlp", hidden=4, epochs=2, valid=[words[:50]])
    assert model.network.output.weight.equal(model.network.embedding.weight)
    model.save(tmp_path / "model.ngram")
    copy = ng.load(tmp_path / "model.ngram")
    assert copy.parameters == model.parameters and copy.score([words]) == model.score([words])


@each_network
@pytest.mark.parametrize("order", [1, 3])
def test_copies_keep_scores_and_history(owl, network, order, tmp_path):
    model = fit(owl, network, order=order, valid=owl[:1])
    model.save(tmp_path / "model.ngram")
    for copy in (ng.load(tmp_path / "model.ngram"), pickle.loads(pickle.dumps(model))):
        assert (copy.score(owl) == model.score(owl)).all()
        assert copy.history == model.history and repr(copy) == repr(model)


def test_threads_share_an_mlp_with_dropout_off(owl):
    model = fit(owl, "mlp", dropout=0.5)
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(model.score, [owl[0]] * 40)) == {model.score(owl[0])}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_an_mlp_scores_in_a_forked_worker():
    program = """
import multiprocessing, torch, ngram_nb as ng
torch.set_num_threads(2)
names = ng.load_corpus("names")[:2000]
model = ng.fit_neural(names, network="mlp", tokenizer="char", epochs=1)
expected = model.score(names)
with multiprocessing.get_context("fork").Pool(1) as pool:
    assert abs(pool.apply_async(model.score, [names]).get(60) - expected).max() < 1e-9
"""
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", program], check=True, env=environment)
