"""A page's code runs for a reader who has installed the wheel and has no copy of the course."""

import ast
import gzip
import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from zipfile import ZipFile

import pytest
from fastcore.nbio import read_nb
from hatchling.builders.wheel import WheelBuilder
from sentencepiece import SentencePieceTrainer

import ngram_nb as ng
from scripts.downloads import write_notebooks
from scripts.offers import code_of, extras_for
from scripts.pages import is_coursework, published

ROOT = Path(__file__).parents[1]
NBS = ROOT / "nbs"
WITH_CODE = [page.as_posix() for page in published() if code_of(read_nb(NBS / page))]
MANUAL = [page for page in WITH_CODE if not is_coursework(Path(page))]
# The pages under library/ show the package's own source, which is not meant for pasting.
TO_PASTE = [page for page in WITH_CODE if not page.startswith("library/")]
NOT_RUN = re.compile(r"(?m)^#\| (hide|export|exporti|echo: false|eval: false)$")
RUN_NOTEBOOK = "import sys, nbclient, nbformat; nbclient.execute(nbformat.read(sys.argv[1], 4))"

# The files that a page supposes its reader has, and the corpus that stands in for each.
SUPPOSED = {
    "cli.ipynb": {
        "emma.txt": "austen/emma",
        "held_out.txt": "austen/northanger_abbey",
        "persuasion.txt": "austen/persuasion",
    },
    "howto/book.ipynb": {"book.txt": "austen/persuasion"},
    "howto/bot.ipynb": {"result.json": "austen"},
    "howto/collocations.ipynb": {"novels/emma.txt": "austen/emma"},
    "howto/contamination.ipynb": {
        "train.jsonl.gz": "austen/emma",
        "benchmark.csv": "austen/persuasion",
    },
    "howto/cluster.ipynb": {"model.ngram": "austen/emma", "pile/0.txt.gz": "austen/persuasion"},
    "howto/filtering.ipynb": {
        "good.txt": "austen/emma",
        "pieces.model": "austen/persuasion",
        "held_out.jsonl.gz": "austen/persuasion",
        "pile.jsonl.gz": "udhr/french",
    },
    "howto/large.ipynb": {
        "crawl/0.jsonl.gz": "austen/emma",
        "crawl/1.jsonl.gz": "austen/persuasion",
    },
    "howto/names.ipynb": {"names.txt": "names"},
    "howto/surprisal.ipynb": {"corpus.txt": "austen/emma", "stimuli.csv": "toy"},
    "howto/subwords.ipynb": {"pieces.model": "austen/persuasion"},
    "howto/transcripts.ipynb": {
        "transcripts.txt": "austen/emma",
        "held_out.txt": "austen/persuasion",
        "text": "toy",
    },
}


def supply(path, corpus):
    texts = ng.load_corpus(corpus)
    if path.name == "book.txt":  # a download from Project Gutenberg
        marker = "*** {} OF THE PROJECT GUTENBERG EBOOK ***"
        texts = [marker.format("START"), *texts, marker.format("END")]
    path.parent.mkdir(exist_ok=True)
    if ".jsonl" in path.suffixes:
        texts = [json.dumps({"text": text}) for text in texts]
    if path.name == "result.json":  # a chat, as Telegram exports it
        texts = [json.dumps({"messages": [{"from": "Sam", "text": text} for text in texts]})]
    if path.suffix == ".csv":
        quoted = ('"' + text.replace('"', '""') + '"' for text in texts)
        texts = ["item,condition,sentence,question", *(f"1,old,{t},{t}" for t in quoted)]
    if path.suffix == ".ngram":
        ng.fit(texts).save(path)
    elif path.suffix == ".model":
        options = {"model_prefix": path.with_suffix(""), "vocab_size": 500, "minloglevel": 2}
        SentencePieceTrainer.train(sentence_iterator=iter(texts), **options)
    else:
        content = "\n".join(texts).encode()
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


def as_python(source):
    """A cell as a reader would run it: one of shell commands goes to a shell."""
    if source.startswith("%%bash\n"):
        command = ["bash", "-ec", source.removeprefix("%%bash\n")]
        return f"__import__('subprocess').run({command!r}, check=True)"
    return source


def code_cells(page):
    return [cell.source for cell in read_nb(NBS / page).cells if cell.cell_type == "code"]


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python in a folder, with the wheel's package in front of the checkout's."""
    packages = tmp_path_factory.mktemp("packages")
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(packages), versions=["standard"])
    with ZipFile(wheel) as archive:
        archive.extractall(packages)
    environment = os.environ | {
        "PYTHONPATH": str(packages),
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
        "JUPYTER_PREFER_ENV_PATH": "1",
        "MPLBACKEND": "agg",
    }

    def run(*arguments, folder):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    assert str(packages) in run(
        "-c", "import ngram_nb; print(ngram_nb.__file__)", folder=ROOT.anchor
    )
    return run


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    write_notebooks(folder)
    return folder


@pytest.mark.parametrize(
    "page", [pytest.param(p, marks=[] if p in MANUAL else pytest.mark.again) for p in TO_PASTE]
)
def test_visible_code_runs_when_pasted_in_order(python, page, tmp_path):
    for name, corpus in SUPPOSED.get(page, {}).items():
        supply(tmp_path / name, corpus)
    visible = [as_python(source) for source in code_cells(page) if not NOT_RUN.search(source)]
    (tmp_path / "page.py").write_text("\n".join(visible), encoding="utf-8")
    python("page.py", folder=tmp_path)


@pytest.mark.parametrize("page", MANUAL)
def test_downloaded_notebook_runs_in_jupyter(python, downloads, page, tmp_path):
    python("-c", RUN_NOTEBOOK, downloads / page, folder=tmp_path)


@pytest.mark.parametrize("page", WITH_CODE)
def test_install_line_brings_all_that_a_notebook_imports(page):
    """The tests above cannot tell, since they run among the developers' packages."""
    nodes = list(ast.walk(ast.parse("\n".join(map(as_python, code_cells(page))))))
    modules = {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    modules |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    brought = {"ngram_nb", "IPython", "matplotlib", "numba", "numpy", "PIL", "regex", "xopen"}
    brought |= {"xxhash", "llvmlite", "tqdm", "fastcore", "pandas", "torch"}
    brought |= {"sentencepiece"}
    if "dask" in extras_for(read_nb(NBS / page)):
        brought.add("dask")
    assert {module.split(".")[0] for module in modules} - sys.stdlib_module_names <= brought
