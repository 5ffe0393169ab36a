"""A fit on Dask's workers gives the very same model, even if a worker dies."""

import contextlib
import gzip
import json
import os
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import ngram_nb as ng

distributed = pytest.importorskip("distributed")

TEXTS = ng.load_corpus("austen/emma")[:1500]


@pytest.fixture(scope="module")
def client():
    private = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=private
    )
    with cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def options(client, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    yield {"client": client, "scratch": scratch, "memory": "4MB"}
    assert not list(scratch.iterdir())


@pytest.fixture
def same(tmp_path):
    def check(first, second):
        for name, model in [("first", first), ("second", second)]:
            model.save(tmp_path / name, texts=True)
        assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()

    return check


def write_files(folder, suffix, line):
    folder.mkdir()
    for part in range(6):
        lines = "".join(f"{line(n, text)}\n" for n, text in enumerate(TEXTS[part::6]))
        (folder / f"{part}{suffix}.gz").write_bytes(gzip.compress(lines.encode()))
    return folder


@pytest.mark.parametrize(
    "more", [{}, {"cutoffs": [0, 0, 1], "min_count": 2}, {"weights": [0.5, 2, 0] * 500}], ids=str
)
def test_texts_give_the_same_file(more, options, same):
    same(ng.fit(iter(TEXTS), 4, **options, **more), ng.fit(TEXTS, 4, **more))


def test_workers_read_the_files(options, same, tmp_path, monkeypatch):
    folder = write_files(tmp_path / "pile", ".txt", lambda n, text: text if n % 9 else "")
    monkeypatch.chdir(tmp_path)  # which is not where the workers are
    paths = sorted(Path("pile").iterdir())
    same(ng.fit(iter(paths), **options), ng.fit(paths))
    same(ng.fit(folder, **options), ng.fit(folder))
    readers = ng.fit(paths, 1, tokenizer=lambda text: [str(os.getpid())], **options).vocabulary
    assert len(readers) > 2 and str(os.getpid()) not in readers


def test_tables_give_the_same_file_warnings_and_errors(options, same, tmp_path):
    def record(n, text):
        return "{" if n == 200 else json.dumps({"text": text, "times": n % 3, "kind": "novel"})

    folder = write_files(tmp_path / "pile", ".jsonl", record)
    (folder / "other.jsonl").write_text('{"title": "Owls"}\n')
    reading = {"column": "text", "weights_column": "times", "skip_malformed": True}
    models, messages = [], []
    for where in ({}, options):
        with warnings.catch_warnings(record=True, action="always") as caught:
            models.append(ng.fit(ng.open_texts(folder, **reading), **where))
        messages.append({str(warning.message) for warning in caught})
    same(*models)
    assert messages[0] == messages[1] and "Passed over 1 of 7" in str(messages[1])
    with pytest.raises(ValueError, match="0.jsonl.gz, line 201"):
        ng.fit(ng.open_texts(folder, column="text"), **options)


def test_an_error_on_a_worker_keeps_its_cure(options, tmp_path):
    folder = write_files(tmp_path / "pile", ".txt", lambda _, text: text)
    (folder / "z.txt").write_bytes("café\n".encode("cp1252"))
    with pytest.raises(ValueError, match="z.txt, line 1.*Set `encoding`") as caught:
        ng.fit(folder, **options)
    assert caught.value.cure_options == ["encoding"]


@pytest.mark.parametrize("victim", ["run-3-2", "level-3-1", "answers-2-1"])
def test_a_worker_may_be_killed_while_it_writes(victim, options, same, tmp_path):
    def die_once(shelf_file, marker):
        import signal

        from ngram_nb.workspace.shelf import Shelf

        put = Shelf.put

        def dying(parts):
            yield next(iter(parts))
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)

        def put_or_die(self, name, parts):
            put(self, name, dying(parts) if name == shelf_file and not marker.exists() else parts)

        Shelf.put = put_or_die

    options["client"].wait_for_workers(2)
    options["client"].run(die_once, victim, tmp_path / "killed")
    same(ng.fit(TEXTS, 4, **options), ng.fit(TEXTS, 4))
    assert (tmp_path / "killed").exists()


def test_a_scratch_folder_that_workers_cannot_see_is_named(options, tmp_path):
    options["scratch"] = "/proc/self/cwd"  # another folder for each process
    if not os.path.isdir(options["scratch"]):
        pytest.skip("this needs Linux's /proc")
    with contextlib.chdir(tmp_path), pytest.raises(ValueError, match="cannot see.*`scratch`"):
        ng.fit(TEXTS, **options)


def test_the_client_must_be_one():
    with pytest.raises(TypeError, match="must be a Client"):
        ng.fit(TEXTS, client="tcp://127.0.0.1:8786")


def test_the_command_takes_a_scheduler(options, tmp_path):
    folder = write_files(tmp_path / "pile", ".txt", lambda _, text: text)
    command = [Path(sys.executable).with_name("ngram-nb"), "fit", folder, "--compact", "-o"]
    address = options["client"].scheduler.address
    with distributed.get_task_stream(options["client"]) as tasks:
        subprocess.run([*command, tmp_path / "there", "--scheduler", address], check=True)
    subprocess.run([*command, tmp_path / "here"], check=True)
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()
    assert len(tasks.data) > 10
