"""A fit that does not fit in memory gives the very same model, and leaves nothing behind."""

import errno
import io
import os
import random
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import ngram_nb as ng
from ngram_nb.counting import shards
from ngram_nb.counting.corpus import prepare
from ngram_nb.counting.stored import shards_of
from ngram_nb.engine.columns import Column
from ngram_nb.smoothing.catalogue import SMOOTHERS
from ngram_nb.workspace import space

COMMAND = Path(sys.executable).with_name("ngram-nb")
TEXTS = [*ng.load_corpus("austen/emma")[:1200], "", "Yes", "<unk> yes"]


@pytest.fixture
def scratch(tmp_path):
    (folder := tmp_path / "scratch").mkdir()
    yield folder
    assert not list(folder.iterdir())


def saved(model, path, **options):
    model.save(path, **options)
    return path.read_bytes()


def is_on_disk(model):
    return Column.like(model.table.log_probability).folder is not None


def both(texts, order, scratch, memory="2MB", **options):
    held, stored = (
        ng.fit(texts, order, memory=limit, scratch=scratch, **options) for limit in ("9GB", memory)
    )
    assert is_on_disk(stored) and not is_on_disk(held)
    return held, stored


def assert_same_files(held, stored, scratch, arpa=True):
    path = scratch.with_name("model.ngram")
    for texts in (False, True):
        assert saved(stored, path, texts=texts) == saved(held, path, texts=texts)
    if arpa:
        assert saved(stored, path.with_suffix(".arpa")) == saved(held, path.with_suffix(".arpa"))


@pytest.mark.parametrize("name", SMOOTHERS)
def test_every_smoother_gives_the_same_file(name, scratch):
    models = both(TEXTS, 4, scratch, smoothing=SMOOTHERS[name]())
    assert_same_files(*models, scratch, arpa=name not in ("mle", "stupid"))


@pytest.mark.parametrize(
    "options",
    [
        {"cutoffs": [0, 0, 1]},
        {"cutoffs": [0, 1, 2], "smoothing": ng.Katz()},
        {"cutoffs": [0, 999]},
        {"min_count": 3},
        {"max_vocabulary": 200},
        {"vocabulary": ["Emma", "the", "owl", "was", ","]},
        {"boundaries": False, "cutoffs": [0, 1]},
        {"tokenizer": "char", "lowercase": True},
        {"weights": [n % 4 / 2 for n in range(len(TEXTS))], "cutoffs": [0, 0, 1], "min_count": 2},
        {"smoothing": ng.JelinekMercer(tune_on=ng.load_corpus("austen/persuasion")[:100])},
    ],
    ids=" ".join,
)
def test_every_option_gives_the_same_file(options, scratch):
    models = both(TEXTS, 4, scratch, **options)
    assert_same_files(*models, scratch, arpa=options.get("boundaries", True))


@pytest.mark.parametrize("seed", range(12))
def test_lopsided_corpora_give_the_same_file(seed, scratch, monkeypatch):
    "One context before most words, a handful of words, texts shorter than the order."
    monkeypatch.setattr(shards, "SHARD_ROWS", 50)
    draw = random.Random(seed)
    words, longest = draw.choice([2, 30, 3000]), draw.choice([1, 3, 40])
    texts = [
        [draw.choice([0, draw.randrange(words)]) for _ in range(draw.randint(1, longest))]
        for _ in range(24_000 // longest)
    ]
    order = 1 + seed % 6
    options = {"boundaries": seed % 3 > 0, "cutoffs": [0, 1] if seed % 2 else None}
    assert_same_files(*both(texts, order, scratch, "1MB", **options), scratch, arpa=False)


def test_a_tiny_limit_does_not_make_thousands_of_pieces(scratch):
    with space.Workspace("1MB", scratch) as workspace:
        stored = shards_of(prepare(ng.load_corpus("austen")), 3, workspace, whole=False)
    assert all(10 < len(order) < 100 for order in stored.orders[1:])


def test_weights_that_round_give_the_same_model(scratch):
    texts, weights = TEXTS[:100] * 30, [0.1] * 3000
    held, stored = both(texts, 3, scratch, weights=weights, cutoffs=[0, 0, 3])
    whole = ng.fit(TEXTS[:100] * 3, 3, cutoffs=[0, 0, 3])
    for model in (held, stored):
        assert model.sizes == whole.sizes
        np.testing.assert_allclose(model.score(TEXTS), whole.score(TEXTS), rtol=1e-9)


def test_a_model_on_disk_does_what_one_in_memory_does(scratch):
    held, stored = both(TEXTS, 3, scratch)
    questions = [
        lambda model: model.generate(20, seed=0, novel=True),
        lambda model: [model.count("she was"), model.count("it was not to be")],
        lambda model: model.counts(2),
        lambda model: list(model.update(["owls hunt"]).score(["owls hunt", "Emma was"])),
        lambda model: list(model.update(["owls hunt"]).basis.fingerprints),
        lambda model: list(model.prune(5000).score(TEXTS)),
        lambda model: list(model.compact().score(TEXTS)),
    ]
    for ask in questions:
        assert ask(stored) == ask(held)


def test_many_short_files_are_one_corpus_and_keep_their_names(tmp_path):
    paths = [tmp_path / f"{number}.txt" for number in range(401)]
    for number, path in enumerate(paths):
        path.write_text("".join(f"{text}\n" for text in TEXTS[3 * number :][:3]), encoding="utf-8")
    files, listed = (
        saved(ng.fit(texts), tmp_path / "model", texts=True) for texts in (paths, TEXTS)
    )
    assert files == listed
    paths[300].write_text("owls\nowls </s> hunt\n")
    with pytest.raises(ValueError, match="300.txt, line 2 has <s> or </s>"):
        ng.fit(paths, tokenizer="whitespace")


class SeesTheWholeOrder(ng.KneserNey):
    def share(self, grams):
        return grams.count, grams.count.mean() * np.ones(len(grams.count))


class SeesShards(ng.Interpolation):
    by_shard = True

    def share(self, grams):
        return grams.count, np.full(len(grams.count), grams.tally()[1] / grams.tally().sum())


@pytest.mark.parametrize("smoother", [SeesTheWholeOrder(), SeesShards()], ids=repr)
def test_your_own_smoother_is_not_changed_by_shards(smoother, scratch, monkeypatch):
    expected = ng.fit(TEXTS, 3, smoothing=smoother).score(TEXTS)
    monkeypatch.setattr(shards, "SHARD_ROWS", 500)
    for model in both(TEXTS, 3, scratch, smoothing=smoother):
        np.testing.assert_array_equal(model.score(TEXTS), expected)


def test_what_cannot_be_cut_up_is_refused(scratch, monkeypatch):
    monkeypatch.setattr(space, "LITTLE", 100_000)
    limited = {"memory": "2MB", "scratch": scratch}
    with pytest.raises(ValueError, match="sees each order whole needs.*by_shard"):
        ng.fit(TEXTS, smoothing=SeesTheWholeOrder(), **limited)
    with pytest.raises(ValueError, match="A text of 100,001 tokens needs"):
        ng.fit(["owls hunt " * 50_000], **limited)
    with pytest.raises(ValueError, match="A vocabulary of .* words needs.*Raise `memory`"):
        ng.fit((f"owl{n} hunts{n}" for n in range(10**9)), **limited)
    monkeypatch.setattr("ngram_nb.engine.layouts.table.MAX_ROWS", 20_000)
    with pytest.raises(ValueError, match="at most 20,000 n-grams.*higher `cutoffs`"):
        ng.fit(TEXTS, **limited)
    assert sum(ng.fit(TEXTS, cutoffs=[0, 1], **limited).sizes) < 20_000


def test_a_corpus_past_the_limit_of_memory_positions_goes_to_disk(scratch, monkeypatch):
    expected = ng.fit(TEXTS).counts()
    for module in ("joining", "stored"):
        monkeypatch.setattr(f"ngram_nb.counting.{module}.MAX_TOKENS", 1000)
    model = ng.fit(TEXTS, scratch=scratch)
    assert is_on_disk(model) and model.row_counts.large.dtype == np.int64
    assert model.counts() == expected


def test_by_default_a_fit_takes_half_of_what_is_free(scratch, monkeypatch):
    monkeypatch.setattr(space, "LITTLE", 0)
    for free, on_disk in [(10**10, False), (8 * 10**6, True)]:
        monkeypatch.setattr(space, "available_memory", lambda free=free: free)
        assert is_on_disk(ng.fit(TEXTS, scratch=scratch)) == on_disk


@pytest.mark.parametrize(
    "options, message",
    [
        ({"memory": 4}, "`memory` must be a size"),
        ({"scratch": "no/such/folder"}, "`scratch` must be a folder"),
        ({"progress": "yes"}, "`progress` must be one of"),
    ],
)
def test_a_wrong_option_is_refused_before_any_reading(options, message):
    with pytest.raises(ValueError, match=message):
        ng.fit(iter(lambda: 1 / 0, None), **options)


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_a_fit_that_is_stopped_leaves_nothing(error, scratch):
    class Stops(ng.WittenBell):
        by_shard = True

        def share(self, grams):
            if grams.order == 3 and any(scratch.glob("*/*")):
                raise error
            return super().share(grams)

    with pytest.raises(error):
        ng.fit(TEXTS, 4, smoothing=Stops(), memory="2MB", scratch=scratch)


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    "stream, progress, patience, shown",
    [
        (Terminal, None, 0, True),
        (Terminal, None, 3600, False),
        (Terminal, False, 0, False),
        (io.StringIO, None, 0, False),
        (io.StringIO, True, 3600, True),
    ],
)
def test_a_long_fit_shows_progress_to_people(stream, progress, patience, shown, monkeypatch):
    monkeypatch.setattr(space, "PATIENCE", patience)
    monkeypatch.setattr(sys, "stderr", stream())
    ng.fit(TEXTS, memory="2MB", progress=progress)
    steps = ["Reading", "Counting", "Adding up 3-grams", "Smoothing 3-grams", "Indexing"]
    assert [step in sys.stderr.getvalue() for step in steps] == [shown] * len(steps)


@pytest.fixture
def fit_command(scratch):
    "A command that would replace an older model, which must survive."
    text, model = scratch.with_name("text.txt"), scratch.with_name("model.ngram")
    text.write_text("\n".join(ng.load_corpus("austen")), encoding="utf-8")
    older = saved(ng.fit(TEXTS[:9]), model)
    yield [COMMAND, "fit", text, "--order", "5", "-o", model, "--scratch", scratch, "--memory"]
    assert model.read_bytes() == older
    assert {path.name for path in model.parent.iterdir()} == {"scratch", text.name, model.name}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_the_command_tidies_up_when_it_is_stopped(stop, fit_command, scratch):
    process = subprocess.Popen([*fit_command, "4MB"], stderr=subprocess.PIPE, text=True)
    while process.poll() is None and not any(
        name.startswith("run") for _, _, names in os.walk(scratch) for name in names
    ):
        time.sleep(0.01)
    process.send_signal(stop)
    assert process.communicate()[1] == "" and process.returncode == -stop


@pytest.mark.parametrize(
    "memory, message", [("30MB", "ran out of scratch space.*--scratch"), ("9GB", "model.ngram: ")]
)
def test_a_full_disk_is_a_clear_error(memory, message, fit_command):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5_000_000, 5_000_000))

    done = subprocess.run(
        [*fit_command, memory], preexec_fn=limit_files, capture_output=True, text=True
    )
    assert done.returncode == 1 and len(done.stderr.splitlines()) == 1
    assert re.search(message, done.stderr) and os.strerror(errno.EFBIG) in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="other systems count memory in other ways")
def test_the_command_keeps_within_its_memory(scratch):
    peak_bytes = pytest.importorskip("benchmarks.timing").peak_bytes  # not in the wheel
    text = scratch.with_name("text.txt")
    np.savetxt(text, np.random.default_rng(0).integers(0, 50_000, (150_000, 20)), "w%d")
    command = [COMMAND, "fit", text, "--order", "5", "--scratch", scratch, "-o"]
    command += [text.with_suffix(".ngram"), "--memory"]
    peak_bytes(*command, "400MB")  # compiling the engine takes memory of its own
    assert peak_bytes(*command, "400MB") < 400e6 < peak_bytes(*command, "9GB")
