"""Whole jobs from the command line, beside the programs that people write for them today."""

import json
import math
import sys
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import sentencepiece

import ngram_nb as ng
from benchmarks.contests import ORDER, TOLERANCE, agree
from benchmarks.corpora import Corpus
from benchmarks.peers import kenlm_program
from benchmarks.timing import COMMAND, Result, fastest, race, run

MEGABYTES = 100
TOKENS = 30_000_000  # in a large file
LINES = 20  # in a document
# The usual loop, which pools a document's lines as CCNet does.
THEIR_FILTER = """
import json, sys, kenlm
model, limit = kenlm.Model(sys.argv[1]), float(sys.argv[2])
cut = str
if sys.argv[3:]:
    import sentencepiece
    pieces = sentencepiece.SentencePieceProcessor(model_file=sys.argv[3])
    cut = lambda line: " ".join(pieces.encode(line, out_type=str))
for record in sys.stdin:
    score = length = 0
    for line in map(cut, json.loads(record)["text"].split("\\n")):
        score += model.score(line)
        length += len(line.split()) + 1
    if 10 ** (-score / length) <= limit:
        sys.stdout.write(record)
"""


def _repeated(corpus: Corpus, megabytes: int) -> list[str]:
    "The held-out lines, over and over."
    lines = ng.read_texts(corpus.held_out)
    return list(
        islice(cycle(lines), len(lines) * megabytes * 10**6 // corpus.held_out.stat().st_size)
    )


def _filter(work: str, corpus: Corpus, ours: Path, theirs: Path, *pieces: Path) -> Result:
    lines, pile = _repeated(corpus, MEGABYTES), corpus.file("pile.jsonl")
    documents = ["\n".join(lines[start : start + LINES]) for start in range(0, len(lines), LINES)]
    with pile.open("w") as file:
        file.writelines(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(documents))
    limit = np.median(ng.load(ours).perplexities(documents[:2000], by="line"))
    kept = corpus.file("kept.jsonl"), corpus.file("kenlm.kept.jsonl")
    command = COMMAND, "score", ours, pile, "--column", "text", "--max-perplexity", limit
    loop = sys.executable, "-c", THEIR_FILTER, theirs, limit, *pieces
    times = race(
        partial(run, *command, target=kept[0]),
        partial(run, *loop, source=pile, target=kept[1]),
        rounds=3,
    )
    mine, other = (set(path.read_bytes().splitlines()) for path in kept)
    agree("the documents kept", len(mine ^ other) / len(documents), 0, 0.01)
    return Result(work, corpus.name, "json and the kenlm module", "s", *times)


def filtering(corpus: Corpus) -> Iterator[Result]:
    yield _filter("filter JSON Lines", corpus, corpus.file("ngram"), corpus.file("kenlm.bin"))


def filtering_by_subwords(corpus: Corpus) -> Iterator[Result]:
    "Both sides spend much of their time in SentencePiece."
    pieces, ours, arpa, theirs = (
        corpus.file(f"pieces.{s}") for s in ("model", "ngram", "arpa", "bin")
    )
    sentencepiece.SentencePieceTrainer.train(
        input=corpus.train,
        model_prefix=pieces.with_suffix(""),
        vocab_size=8000,
        input_sentence_size=30_000,
        byte_fallback=True,
        minloglevel=2,
    )
    model = ng.fit(corpus.train, ORDER, tokenizer=pieces)
    model.save(ours)
    model.save(arpa)
    run(kenlm_program("build_binary"), arpa, theirs)
    yield _filter("filter JSON Lines, subwords", corpus, ours, theirs, pieces)


def surprisal(corpus: Corpus) -> Iterator[Result]:
    path = corpus.file("large.txt")
    path.write_text("\n".join([*_repeated(corpus, MEGABYTES // 2), ""]), "utf-8")
    times = race(
        partial(run, COMMAND, "score", corpus.file("ngram"), path, "--surprisal"),
        partial(run, kenlm_program("query"), corpus.file("kenlm.bin"), source=path),
        rounds=3,
    )
    yield Result("surprisal of each token", corpus.name, "query", "s", *times)


def scoring_a_file(corpus: Corpus, rounds: int = 3) -> Iterator[Result]:
    "The held-out lines, over and over. It needs the files `ngram` and `kenlm.bin` of the corpus."
    path, ours, theirs = map(corpus.file, ["scored.txt", "scores", "kenlm.scores"])
    text = corpus.held_out.read_bytes()
    path.write_bytes(text * math.ceil(TOKENS / len(text.split())))
    score = partial(run, COMMAND, "score", corpus.file("ngram"), path, target=ours)

    def query(method: str) -> None:
        options = "-v", "sentence", "-l", method  # a score a line, and nothing for each word
        run(kenlm_program("query"), *options, corpus.file("kenlm.bin"), source=path, target=theirs)

    score()
    method = fastest(query, ["populate", "read"])
    their_scores = np.loadtxt(theirs, usecols=1)
    agree("scores of a file", np.loadtxt(ours) / math.log(10), their_scores, TOLERANCE[corpus.name])
    times = race(score, partial(query, method), rounds=rounds)
    for scratch in (path, ours, theirs):
        scratch.unlink()
    yield Result(
        "score a large file", corpus.name, "query", "s", *times, f"-v sentence -l {method}"
    )


ON_EVERY_CORPUS = (scoring_a_file,)
ALL = *ON_EVERY_CORPUS, filtering, filtering_by_subwords, surprisal
