"""Small networks that train quickly. What all models share is in test_every_model.py."""

import pytest

import ngram_nb as ng

NETWORKS = {"table": {}, "mlp": {"hidden": 16, "embedding": 4, "epochs": 5}}
CLASSIC = {"tokenizer": "char", "closed_vocabulary": True}
each_network = pytest.mark.parametrize("network", NETWORKS)


def fit(texts, network, **options):
    return ng.fit_neural(texts, network=network, **NETWORKS[network] | options)
