"""The table network arrives at the counts, and does as well as the reference recipe."""

import ast
import json
from pathlib import Path

import pytest
from networks import CLASSIC

import ngram_nb as ng

torch = pytest.importorskip("torch")

from ngram_nb.neural import loop  # noqa: E402

RECIPE_LOSS = {2: 2.465, 3: 2.245, 4: 2.167, 5: 2.298}  # of `benchmarks.neural.reference_recipe`


def lesson_six(*wanted):
    "Run the lesson's imports and its definitions of the `wanted` names."
    notebook = Path(__file__).parents[2] / "nbs" / "06_embedding.ipynb"
    cells = json.loads(notebook.read_text("utf-8"))["cells"]
    source = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    namespace = {}
    for node in ast.parse(source).body:
        name = (
            ast.unparse(node.targets) if isinstance(node, ast.Assign) else getattr(node, "name", "")
        )
        if name in wanted or isinstance(node, ast.Import | ast.ImportFrom):
            exec(ast.unparse(node), namespace)
    return [namespace[name] for name in wanted]


def test_lesson_loop_reproduces_the_reference_recipe(names):
    *_, examples, train_embedding = lesson_six("ALPHABET", "code_of", "examples", "train_embedding")
    with loop.seeded(0):
        logits = train_embedding(*examples(names[0]))[-1]
    contexts, targets = examples(names[1])
    loss = torch.nn.functional.cross_entropy(logits[contexts], targets).item()
    assert loss == pytest.approx(RECIPE_LOSS[2], abs=0.01)


@pytest.mark.parametrize("order", RECIPE_LOSS)
def test_table_is_no_worse_than_the_reference_recipe(names, order):
    train, valid, _ = names
    assert ng.fit_neural(train, order, **CLASSIC).evaluate(valid).loss <= RECIPE_LOSS[order]


@pytest.mark.parametrize("closed", [True, False])
def test_table_rediscovers_the_counts(names, closed):
    options = {"order": 2, "tokenizer": "char", "closed_vocabulary": closed}
    network = ng.fit_neural(names[0], **options)
    counts = ng.fit(names[0], smoothing=ng.MLE(), **options)
    for context in ["", *"abcdefghijklmnopqrstuvwxyz"]:
        assert network.distribution(context) == pytest.approx(
            counts.distribution(context), abs=0.02
        )
    pairs = zip(network.generate(100, seed=0), counts.generate(100, seed=0), strict=True)
    assert sum(first == second for first, second in pairs) >= 80


@pytest.mark.parametrize("boundaries", [True, False])
@pytest.mark.parametrize("order", [1, 2, 3, 12])
@pytest.mark.parametrize("k", [0.01, 1])
def test_pseudocounts_make_the_optimum_add_k(owl, order, boundaries, k):
    options = {"order": order, "boundaries": boundaries, "weights": [1, 2.5, 1, 3]}
    network = ng.fit_neural(owl, pseudocount=k, **options)
    counts = ng.fit(owl, smoothing=ng.AddK(k), **options)
    for context in ["", "owls", "hunt", "owls hunt", "frogs", "voles owls", "cats hunt mice"]:
        assert network.distribution(context) == pytest.approx(
            counts.distribution(context), rel=0.01
        )
        assert network.distribution(context).sum() == pytest.approx(1, abs=1e-9)


def test_without_pseudocounts_the_optimum_is_the_counts(owl):
    network = ng.fit_neural(owl, 2, pseudocount=0)
    assert network.prob("mice", "hunt") == pytest.approx(2 / 3, abs=0.005)
    assert 0 < network.prob("owls", "hunt") < 1e-6
    assert network.prob("owls", "frogs") == pytest.approx(1 / 8)


def test_table_of_words_needs_no_dense_table(austen):
    texts = austen[:500]
    network = ng.fit_neural(texts, 6)
    counts = ng.fit(texts, 6, smoothing=ng.AddK(3 / len(network.vocabulary)))
    assert network.evaluate(texts).loss == pytest.approx(counts.evaluate(texts).loss, abs=1e-3)
