"""Decoding speech: our default settings against flashlight-text and pyctcdecode, both tuned."""

import json
import logging
import math
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import groupby, product
from pathlib import Path
from typing import Any

import numpy as np

import ngram_nb as ng
from benchmarks.clips import REPORTED, TUNING, Clips, fetch, words_of
from benchmarks.timing import one_thread
from ngram_nb.corpora import data_path
from ngram_nb.inference.speech.word_errors import word_errors

LABELS = list(json.loads(data_path("speech/vocab.json").read_text()))
BLANK, SEPARATOR = LABELS.index("<pad>"), LABELS.index("|")
Decode = Callable[[np.ndarray], str]
Options = dict[str, Any]

# Each option's first value is where tuning starts. KenLM's scores reach flashlight in base 10.
FLASHLIGHT_WEIGHTS = {
    "lm_weight": [2, 1, 1.25, 1.5, 1.75, 2.5, 3],
    "word_score": [0, -3, -2, -1, -0.5, 0.5, 1, 2],
    "sil_score": [0, -1, 1],
    "unk_score": [-math.inf, -10, 0],
    "log_add": [False, True],
}
FLASHLIGHT_SEARCH = {"beam_size": 100, "beam_size_token": 8, "beam_threshold": 25}
FLASHLIGHT_NARROWER = {
    "beam_size": [10, 20, 50, 100],
    "beam_size_token": [2, 4, 8],
    "beam_threshold": [8, 10, 12, 15, 25],
}
PYCTCDECODE_WEIGHTS = {
    "alpha": [0.5, 0.3, 0.7, 1],
    "beta": [1.5, -1, 0, 0.5, 3],
    "unk_score_offset": [-10, -5, -2, 0],
}


def austen_model() -> Any:
    "A 4-gram of the novels but Persuasion, written as wav2vec2 writes."
    names = [name for name in ng.list_corpora() if name.startswith("austen/")]
    names.remove("austen/persuasion")
    texts = [words_of(text) for name in names for text in ng.load_corpus(name)]
    return ng.fit(filter(None, texts), 4, tokenizer="whitespace")


def greedy(frames: np.ndarray) -> str:
    labels = [LABELS[label] for label, _ in groupby(frames.argmax(1).tolist()) if label != BLANK]
    return "".join(labels).replace("|", " ")


def flashlight(arpa: Path, words: list[str]) -> Callable[..., Decode]:
    "Its lexicon decoder, with a trie that looks ahead by the best unigram, as in torchaudio."
    from flashlight.lib.text import decoder as library
    from flashlight.lib.text.decoder.kenlm import KenLM
    from flashlight.lib.text.dictionary import Dictionary

    entries = [*words, "<unk>"]
    model, trie = KenLM(str(arpa), Dictionary(entries)), library.Trie(len(LABELS), SEPARATOR)
    for index, word in enumerate(words):
        score = model.score(model.start(False), index)[1]
        trie.insert([LABELS.index(letter) for letter in word + "|"], index, score)
    trie.smear(library.SmearingMode.MAX)
    closing = np.full((1, len(LABELS)), -20, np.float32)  # it writes a word only at a separator
    closing[0, [BLANK, SEPARATOR]] = 0

    def configured(**options: Any) -> Decode:
        settings = library.LexiconDecoderOptions(
            criterion_type=library.CriterionType.CTC, **options
        )
        decoder = library.LexiconDecoder(
            settings, trie, model, SEPARATOR, BLANK, len(words), [], False
        )

        def decode(frames: np.ndarray) -> str:
            frames = np.concatenate([frames, closing])
            decoder.decode_begin()
            decoder.decode_step(frames.ctypes.data, *frames.shape)
            decoder.decode_end()
            return " ".join(entries[i] for i in decoder.get_best_hypothesis().words if i >= 0)

        return decode

    return configured


def pyctcdecode(arpa: Path, words: list[str]) -> Callable[..., Decode]:
    from pyctcdecode import build_ctcdecoder

    logging.getLogger("pyctcdecode").setLevel(logging.ERROR)
    decoder = build_ctcdecoder(LABELS, str(arpa), words)

    def configured(**options: float) -> Decode:
        decoder.reset_params(**{name: float(value) for name, value in options.items()})
        return decoder.decode

    return configured


def measure(decode: Decode, clips: Clips) -> tuple[float, float]:
    "The word error rate, and the seconds of processor time."
    start = time.process_time()
    written = [decode(frames).split() for frames in clips.values()]
    seconds, said = time.process_time() - start, [text.split() for text in clips]
    return sum(map(word_errors, said, written, strict=True)) / sum(map(len, said)), seconds


def tuned(decoder: Callable[..., Decode], trials: dict[str, list[Any]], clips: Clips) -> Options:
    "Change one option at a time, until no change leaves fewer errors."

    @cache
    def errors(**options: Any) -> float:
        return measure(decoder(**options), clips)[0]

    best, previous = {name: values[0] for name, values in trials.items()}, None
    while best != previous:
        previous = best
        for name, values in trials.items():
            changed = [best | {name: value} for value in values]
            best = min([best, *changed], key=lambda options: errors(**options))
    return best


def fastest(decoder: Callable[..., Decode], clips: Clips) -> Options:
    "The quickest search that is within half a point of the usual one's word error rate."
    allowed = measure(decoder(**FLASHLIGHT_SEARCH), clips)[0] + 0.005
    choices = product(*FLASHLIGHT_NARROWER.values())
    searches = [dict(zip(FLASHLIGHT_NARROWER, values, strict=True)) for values in choices]
    results = [(measure(decoder(**search), clips), search) for search in searches]
    return min((row for row in results if row[0][0] <= allowed), key=lambda row: row[0][1])[1]


def decoders() -> dict[str, tuple[Decode, Options]]:
    "Each decoder and the options that it was given. All have the same model."
    fetch("decoders", "--no-deps", "flashlight-text==0.0.7", "pyctcdecode==0.5.0", "pygtrie")
    model, clips = austen_model(), {k: v for part in TUNING for k, v in part.clips().items()}
    words = [word for word in model.vocabulary if word not in (ng.END, ng.UNKNOWN)]
    with tempfile.TemporaryDirectory() as folder:
        model.save(arpa := Path(folder, "model.arpa"))
        lexicon, python = flashlight(arpa, words), pyctcdecode(arpa, words)
    weights = tuned(partial(lexicon, **FLASHLIGHT_SEARCH), FLASHLIGHT_WEIGHTS, clips)
    usual, narrow = (
        weights | FLASHLIGHT_SEARCH,
        weights | fastest(partial(lexicon, **weights), clips),
    )
    python_weights = tuned(python, PYCTCDECODE_WEIGHTS, clips)
    closed: Options = {"unknown_penalty": math.inf}
    return {
        "no model": (greedy, {}),
        "ngram_nb": (ng.CTCDecoder(LABELS, model).decode, {}),
        "ngram_nb, known words only": (ng.CTCDecoder(LABELS, model, **closed).decode, closed),
        "flashlight-text": (lexicon(**usual), usual),
        "flashlight-text, narrowed": (lexicon(**narrow), narrow),
        "pyctcdecode": (python(**python_weights), python_weights),
    }


def decoding(rounds: int = 3) -> Iterator[dict[str, Any]]:
    "A row for each decoder on each set of clips that nothing was tuned on."
    contestants = decoders()
    for recording in REPORTED:
        clips = recording.clips()
        with one_thread():
            turns = [
                [measure(decode, clips) for decode, _ in contestants.values()]
                for _ in range(rounds)
            ]
        medians = np.median(turns, axis=0).tolist()
        for (name, (_, options)), (rate, seconds) in zip(contestants.items(), medians, strict=True):
            yield {
                "text": recording.source,
                "voice": recording.voice,
                "clips": len(clips),
                "words": len(" ".join(clips).split()),
                "frames": sum(map(len, clips.values())),
                "decoder": name,
                "options": ", ".join(f"{option}={value}" for option, value in options.items()),
                "word_error_rate": rate,
                "seconds": seconds,
            }
