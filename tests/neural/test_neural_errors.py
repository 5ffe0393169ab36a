"""Bad options, too little memory and awkward devices."""

import math

import pytest

import ngram_nb as ng

torch = pytest.importorskip("torch")

from ngram_nb.neural.table import SparseTable  # noqa: E402


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"network": "rnn"}, "'table', 'mlp'"),
        ({"hidden": 8}, 'does not apply. Leave it out with network="table"'),
        ({"weight_decay": 0}, "does not apply"),
        ({"network": "mlp", "pseudocount": 1}, 'does not apply. Leave it out with network="mlp"'),
        ({"pseudocount": -1}, "`pseudocount`"),
        ({"epochs": 0}, "`epochs`"),
        ({"epochs": 2.5}, "whole number"),
        ({"learning_rate": math.nan}, "`learning_rate`"),
        ({"network": "mlp", "learning_rate": 1e30}, "Lower `learning_rate`"),
        ({"network": "mlp", "dropout": 1}, "below 1"),
        ({"network": "mlp", "hidden": []}, "at least one layer"),
        ({"network": "mlp", "hidden": [8, 0]}, "`hidden`"),
        ({"seed": -1}, "`seed`"),
        ({"order": 0}, "`order`"),
        ({"patience": 2}, "`valid`"),
        ({"progress": "yes"}, "`progress`"),
        ({"device": "abacus"}, "`device` is 'abacus'"),
        ({"device": "cuda:99"}, "`device` is 'cuda:99'"),
        ({"device": "meta"}, "`device` is 'meta'"),
        ({"device": None}, "`device` is None"),
        ({"valid": [" "]}, "`valid` is empty"),
        ({"valid": "owls hunt"}, "not one string"),
        ({"valid": ["frogs"], "closed_vocabulary": True}, "Drop `closed_vocabulary`"),
    ],
)
def test_bad_options_are_named(owl, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        ng.fit_neural(owl, **options)


def test_running_out_of_memory_is_one_line(owl, monkeypatch):
    monkeypatch.setattr("ngram_nb.neural.objectives.MLP", lambda *_: torch.empty(2**60))
    with pytest.raises(MemoryError, match="^The network does not fit in memory[^\n]*$"):
        ng.fit_neural(owl, network="mlp")


def test_values_reach_the_cpu_before_they_widen(owl, monkeypatch):
    "Apple's GPUs cannot copy into double precision. This tensor stands in for one of theirs."

    class OnDevice(torch.Tensor):
        def cpu(self):
            return self.as_subclass(torch.Tensor)

        @classmethod
        def __torch_function__(cls, function, types, arguments=(), options=None):
            assert function is not torch.Tensor.copy_
            return super().__torch_function__(function, types, arguments, options)

    expected, state_dict = ng.fit_neural(owl).score(owl), SparseTable.state_dict
    monkeypatch.setattr(
        SparseTable,
        "state_dict",
        lambda self: {
            name: value.as_subclass(OnDevice) for name, value in state_dict(self).items()
        },
    )
    assert ng.fit_neural(owl).score(owl).tolist() == expected.tolist()
