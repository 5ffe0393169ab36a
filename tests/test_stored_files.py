"""A stored file of every sort that format 2 can hold gives the answers that it always gave.

The files stand for the ones that users hold. Never write them or their answers again.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import ngram_nb as ng
from ngram_nb.engine.layouts import pieces

FOLDER = Path(__file__).parent / "cases" / "format_2" / "sorts"
CASES = json.loads((FOLDER / "answers.json").read_text("utf-8"))

# A case answers the questions that its model can. The first of its texts is a training text.
QUESTIONS = {
    "kind": lambda model, _: model.kind,
    "order": lambda model, _: model.order,
    "sizes": lambda model, _: model.sizes,
    "tokens": lambda model, _: " ".join(map(str, model.vocabulary)),
    "has texts": lambda model, _: model.has_texts,
    "normalised": lambda model, _: model.normalised,
    "unknown words": lambda model, _: model.unknown_words,
    "smoothing": lambda model, _: repr(model.smoothing),
    "discounts": lambda model, _: model.notes[-1]["discounts"],
    "weights": lambda model, _: list(model.weights),
    "losses": lambda model, _: [losses[-1] for losses in model.history.values()],
    "scores": lambda model, texts: model.score(texts).tolist(),
    "count of two tokens": lambda model, texts: model.count(model.tokens_of(texts[0])[:2]),
    "count of a text": lambda model, texts: model.count(texts[0]),
    "scores after an update": lambda model, texts: model.update(texts).score(texts).tolist(),
    "copies a text": lambda model, texts: texts[0] in model.generate(300, seed=0, novel=True),
}


@pytest.mark.parametrize("name", CASES)
def test_it_opens_whole_and_can_be_saved_again(tmp_path, name):
    case = CASES[name]
    if "needs" in case:
        pytest.importorskip(case["needs"])
    options = {"tokenizer": str.split} if name == "tokenizer-function" else {}
    stored = ng.load(FOLDER / f"{name}.ngram", **options)
    stored.save(tmp_path / "again.ngram", texts=case["answers"]["has texts"])
    for model in stored, ng.load(tmp_path / "again.ngram", mmap=True, **options):
        for question, expected in case["answers"].items():
            answer = QUESTIONS[question](model, case["texts"])
            assert answer == pytest.approx(expected, abs=1e-5), question
        one_at_a_time = [model.score(text) for text in case["texts"]]
        assert one_at_a_time == pytest.approx(case["answers"]["scores"], abs=1e-5)


def test_every_file_has_its_answers():
    assert {path.stem for path in FOLDER.glob("*.ngram")} == CASES.keys()


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("compact")])
def test_the_compact_layout_is_still_written_as_it_was(monkeypatch, name):
    "These numbers are rounded already, so compacting them again must change nothing."
    monkeypatch.setattr(pieces, "PIECE", 64)
    stored = ng.load(FOLDER / f"{name}.ngram")
    for ours, theirs in zip(stored.compact().table, stored.table, strict=True):
        assert np.asarray(ours).tobytes() == np.asarray(theirs).tobytes()
