"""The inputs, tokenised once so that every toolkit reads the same bytes."""

import gzip
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import ngram_nb as ng
from benchmarks import peers
from ngram_nb.tokens import Tokenizer

NAMES = ("names", "austen", "gcide")  # the corpora of every contest
UNTUNED = "perl"  # never profile on it: it shows whether a speed holds on a text not tuned for
WORD_CORPORA = ("austen", "gcide", "spurgeon", "russian", UNTUNED)
LARGE = "linux"  # a word corpus too, with a benchmark of its own

DICTIONARIES = {"gcide": peers.gcide_archive, "wordnet": peers.wordnet_archive}
READERS: dict[str, Callable[[], Iterable[str]]] = {
    "bible": peers.bible_verses,
    "spurgeon": peers.spurgeon_paragraphs,
    "russian": peers.russian_texts,
    "perl": peers.perl_paragraphs,
    "linux": peers.linux_lines,
}


@dataclass(frozen=True)
class Corpus:
    name: str
    train: Path
    held_out: Path

    def file(self, suffix: str) -> Path:
        return self.train.with_name(f"{self.name}.{suffix}")

    def count_tokens(self) -> int:
        "Those for training. One space or one line break follows each."
        with self.train.open("rb") as file:
            blocks = iter(lambda: file.read(1 << 24), b"")
            return sum(block.count(b" ") + block.count(b"\n") for block in blocks)


def raw_texts(name: str) -> Iterable[str]:
    if name in READERS:
        return READERS[name]()
    if name not in DICTIONARIES:
        return ng.load_corpus(name)
    with gzip.open(DICTIONARIES[name]()) as file:
        return ng.read_texts(file, encoding="latin-1")


def _splitter(name: str) -> Callable[[str], list[str]]:
    if name == LARGE:
        return re.compile(r"\w+|[^\w\s]").findall
    split = Tokenizer("char" if name == "names" else "word").split
    # lmplz refuses a text that holds one of its own markers.
    return lambda text: [token for token in split(text) if token not in ("<s>", "</s>", "<unk>")]


def prepare(name: str) -> Corpus:
    "Tokens between spaces, a text a line. Every tenth line is held out; of Linux, every hundredth."
    folder = peers.TOOLS / "bench"
    corpus = Corpus(name, folder / f"{name}.train.txt", folder / f"{name}.held_out.txt")
    if not corpus.held_out.exists():
        folder.mkdir(parents=True, exist_ok=True)
        texts = filter(None, map(_splitter(name), raw_texts(name)))
        every, held_out = 100 if name == LARGE else 10, list[str]()
        with corpus.train.open("w", encoding="utf-8") as train:
            for number, tokens in enumerate(texts, 1):
                (train.write if number % every else held_out.append)(" ".join(tokens) + "\n")
        corpus.held_out.write_text("".join(held_out), encoding="utf-8")
    return corpus
