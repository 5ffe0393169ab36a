"""The CTC decoder against a search of every path, and on the shipped frames."""

import json
import math
import pickle
import re
from collections import defaultdict
from itertools import groupby, product

import numpy as np
import pytest

import ngram_nb as ng
from ngram_nb.corpora import data_path

TEXTS = ["a ab", "ab b a", "b", "a ab ab", "ba a", "abb a b", "a a"]
LETTERS = ["<pad>", "|", "a", "b"]
# The labels, and what each of them spells.
ALPHABETS = {
    "letters": (LETTERS, ["", " ", "a", "b"]),
    "dict": ({"b": 3, "a": 0, "[PAD]": 2, " ": 1}, ["a", " ", "", "b"]),
    "sentencepiece": (["▁a", "▁ab", "b", "<blank>", "▁"], [" a", " ab", "b", "", " "]),
    "wordpiece": (["[PAD]", "[UNK]", "a", "##b", "ba"], ["", "", " a", "b", " ba"]),
}
MODELS = {
    "trigram": lambda: ng.fit(TEXTS, 3),
    "unigram": lambda: ng.fit(TEXTS, 1),
    "rare words": lambda: ng.fit(TEXTS, 2, min_count=2),
    "add-k": lambda: ng.fit(TEXTS, 3, smoothing=ng.AddK(0.5)),
    "stream": lambda: ng.fit(TEXTS, 3, boundaries=False),
    "pruned": lambda: ng.fit(TEXTS, 4).prune(14),
    "compact": lambda: ng.fit(TEXTS, 3).compact(),
}


def random_frames(generator, frames, labels):
    return np.log(generator.dirichlet(np.full(labels, 0.7), frames))


def sound_scores(frames, spellings):
    "The log of the summed probability of every path, by the words that it spells."
    totals = defaultdict(float)
    for path in product(range(len(spellings)), repeat=len(frames)):
        words = "".join(spellings[label] for label, _ in groupby(path)).split()
        totals[" ".join(words)] += math.exp(sum(map(list.__getitem__, frames, path, strict=True)))
    return {text: math.log(total) for text, total in totals.items()}


def word_score(text, model, alpha, beta, unknown_penalty, hot_words):
    words, score = text.split(), 0
    for place, word in enumerate(words):
        known, probability = word in model.vocabulary, model.prob(word, words[:place])
        score += alpha * math.log(probability / (1 if known else model.unknown_words)) + beta
        score += hot_words.get(word, 0 if known else -unknown_penalty * len(word))
    return score + (alpha * math.log(model.prob(ng.END, words)) if model.boundaries else 0)


@pytest.mark.parametrize(("kind", "alphabet"), list(product(MODELS, ALPHABETS)))
def test_an_unpruned_search_equals_trying_every_path(kind, alphabet):
    model, (labels, spellings) = MODELS[kind](), ALPHABETS[alphabet]
    generator = np.random.default_rng(list(f"{kind} {alphabet}".encode()))
    for length, penalty in (0, 1), (2, 0), (4, 0.5), (5, math.inf), (5, 1):
        frames = random_frames(generator, length, len(labels))
        weights = {
            "alpha": generator.uniform(0, 2),
            "beta": generator.uniform(-1, 3),
            "unknown_penalty": penalty,
            "hot_words": {"bab": 4, "ab": 1, "b": -1} if generator.random() < 0.5 else {},
        }
        sounds = sound_scores(frames.tolist(), spellings)
        scores = {text: sounds[text] + word_score(text, model, **weights) for text in sounds}
        scores = {text: score for text, score in scores.items() if score > -math.inf}
        decoder = ng.CTCDecoder(labels, model, beam_width=5000, margin=math.inf, **weights)
        found = decoder.best(frames, top=5000)
        assert {one.text: one.score for one in found} == pytest.approx(scores, abs=1e-4)
        assert [one.score for one in found] == sorted((one.score for one in found), reverse=True)
        assert found[0].sound_score == pytest.approx(sounds[found[0].text], abs=1e-4)
        best = max(scores, key=scores.get)
        assert decoder.decode(frames) == best
        assert ng.CTCDecoder(labels, model, beam_width=500, **weights).decode(frames) == best


def clear_frames(path, labels=LETTERS):
    "Frames that leave no doubt about their labels. In `path`, - is the blank."
    columns = [0 if label == "-" else labels.index(label) for label in path]
    return np.log(np.eye(len(labels))[columns] + 1e-12)


@pytest.fixture(scope="module")
def small():
    return ng.fit(TEXTS, 2)


def test_words_have_the_frames_of_their_letters(small):
    [found] = ng.CTCDecoder(LETTERS, small).best(clear_frames("-|aa-bb-||-b-bb"))
    assert found.text == "ab bb" and found.words == [("ab", 2, 7), ("bb", 11, 15)]
    pieces = ["<blank>", "▁a", "b"]
    [found] = ng.CTCDecoder(pieces, small).best(clear_frames(["▁a", "b", "b", "▁a", "-"], pieces))
    assert found.words == [("ab", 0, 3), ("a", 3, 4)]


def test_each_label_may_be_a_word():
    labels, model = (
        ["<blank>", "他", "她", "好"],
        ng.fit(["她好", "她好", "他"], 2, tokenizer="char"),
    )
    frames = np.log([[0.01, 0.5, 0.48, 0.01], [0.01, 0.01, 0.01, 0.97]])
    assert ng.CTCDecoder(labels, model, separator="").decode(frames) == "她好"


def test_a_closed_vocabulary_still_allows_unknown_words():
    model = ng.fit(TEXTS, 2, closed_vocabulary=True)
    assert ng.CTCDecoder(LETTERS, model).decode(clear_frames("a|bab|a")) == "a bab a"


def test_a_clip_cut_within_a_word_keeps_the_words_before():
    decoder = ng.CTCDecoder(LETTERS, ng.fit(["a abab"], 2), unknown_penalty=math.inf)
    [found] = decoder.best(clear_frames("a|aba"))
    assert (found.text, found.score) == ("a", -math.inf)
    with pytest.raises(ValueError, match="Frame 2 allows no text"):
        decoder.decode(np.eye(4)[[2, 1, 3]])


def test_an_unsmoothed_model_allows_only_what_it_saw():
    model = ng.fit(["a ab", "b"], 2, smoothing=ng.MLE())
    decoder = ng.CTCDecoder(LETTERS, model, unknown_penalty=math.inf, margin=math.inf)
    found = decoder.best(np.zeros((5, 4)), top=9)
    assert {one.text for one in found} == {"a ab", "b"}


def spoken(novel):
    texts = ng.load_corpus(f"austen/{novel}")
    return [" ".join(re.findall("[A-Z']+", text.upper())) for text in texts]


@pytest.fixture(scope="module")
def speech():
    "wav2vec2's labels, a model, the shipped clips and what was said in them."
    clips = dict(np.load(data_path("speech/frames.npz")))
    labels = json.loads(data_path("speech/vocab.json").read_text())
    return labels, ng.fit(spoken("emma"), 3, tokenizer="whitespace"), [*clips.values()], [*clips]


def test_the_model_mends_real_frames_and_tuning_mends_bad_weights(speech):
    labels, model, clips, said = speech
    deaf = ng.CTCDecoder(labels, model, alpha=0, beta=0, unknown_penalty=0)
    names = list(labels)
    greedy = "".join(names[label] for label, _ in groupby(clips[0].argmax(1)) if label)
    assert deaf.decode(clips[0]).split() == greedy.replace("|", " ").split()
    towards = said.index("THEIR ATTENTION WAS CALLED TOWARDS THE OTHERS")
    assert "TO WARDS" in deaf.decode(clips[towards])
    assert ng.CTCDecoder(labels, model).decode(clips[towards]) == said[towards]
    domineering = ng.CTCDecoder(labels, model, alpha=1.5, beta=-3)
    tuned = domineering.tune(clips, said)
    errors = [one.word_error_rate(clips, said) for one in (tuned, deaf, domineering)]
    assert errors[0] < errors[1] < errors[2] and domineering.alpha == 1.5


def test_a_batch_in_any_form_equals_its_clips(speech, monkeypatch):
    labels, model, clips, _ = speech
    monkeypatch.setenv("NGRAM_NB_THREADS", "3")
    decoder, lengths = ng.CTCDecoder(labels, model), list(map(len, clips))
    texts = list(map(decoder.decode, clips))
    padding = [[(0, max(lengths) - length), (0, 0)] for length in lengths]
    padded = np.stack(
        [np.pad(*pair, constant_values=np.nan) for pair in zip(clips, padding, strict=True)]
    )
    assert decoder.decode(clips) == decoder.decode(padded, np.array(lengths)) == texts
    assert decoder.decode(np.exp(clip) for clip in clips) == texts
    assert decoder.decode([np.asfortranarray(clip + 9, float) for clip in clips]) == texts
    assert [best[0].text for best in decoder.best(clips)] == texts
    assert pickle.loads(pickle.dumps(decoder)).decode(clips) == texts
    assert decoder.decode([]) == []


def test_tensors(small):
    torch = pytest.importorskip("torch")
    decoder = ng.CTCDecoder(LETTERS, small)
    logits = torch.tensor(clear_frames("ab|a"), dtype=torch.bfloat16, requires_grad=True)
    assert decoder.decode(logits) == "ab a" and decoder.decode([logits]) == ["ab a"]
    assert decoder.decode(torch.stack([logits] * 2), torch.tensor([4, 2])) == ["ab a", "ab"]


def test_a_long_recording_is_decoded_as_well_at_its_end(speech):
    labels, model, clips, _ = speech
    decoder, round_ = ng.CTCDecoder(labels, model), np.concatenate(clips)
    [found] = decoder.best(np.tile(round_, (30, 1)))
    rounds = defaultdict(list)
    for word in found.words:
        rounds[word.start // len(round_)].append((word.text, word.start % len(round_)))
    assert len(rounds[1]) > 70 and all(rounds[turn] == rounds[1] for turn in range(2, 29))


def test_a_model_from_arpa_decodes_alike(speech, tmp_path):
    labels, model, clips, _ = speech
    model.save(tmp_path / "model.arpa")
    decoders = [ng.CTCDecoder(labels, one) for one in (model, ng.load(tmp_path / "model.arpa"))]
    assert decoders[0].decode(clips) == decoders[1].decode(clips)


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        (np.zeros(9), r"not the shape \(9,\)"),
        (np.zeros((1, 1, 9, 4)), "not the shape"),
        (np.zeros((4, 9)), "There are 4 labels.*Transpose it"),
        (np.zeros((9, 5)), "blank=4"),
        (np.array([[0, 0, 0, 0], [0, np.nan, 0, 0]]), "Frame 1 has a NaN"),
        ([np.zeros((2, 4)), np.full((2, 4), np.inf)], "Clip 1: Frame 0 has an infinite score"),
        (np.full((1, 4), -np.inf), "no possible label"),
        ("clip.wav", "must be an array of numbers"),
        ({"logits": np.zeros((2, 4))}, "not dict"),
    ],
)
def test_bad_frames(small, frames, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ng.CTCDecoder(LETTERS, small).decode(frames)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": ["<pad>", "|", "A", "B"]}, "labels are in upper case"),
        ({"model": ng.fit(["A B"])}, "labels are in lower case"),
        ({"labels": ["<pad>", "|", "x"]}, "none of the model's words"),
        ({"labels": ["|", "a", "b"]}, "`blank`"),
        ({"labels": ["<pad>", "a", "b"]}, "separator="),
        ({"labels": {"<pad>": 0, "|": 1, "a": 3}}, "its own column"),
        ({"labels": ["<pad>", "|", 3]}, "must be strings"),
        ({"blank": "_"}, "`blank` must be one of the labels"),
        ({"separator": "/"}, "`separator` must be in the labels"),
        ({"model": "model.arpa"}, "must be a table"),
        ({"model": ng.fit_unbounded(TEXTS)}, "must be a table"),
        ({"model": ng.fit(TEXTS, tokenizer="char")}, "not of characters"),
        ({"hot_words": ["Ab"]}, "no label spells 'A'"),
        ({"hot_words": "ab"}, "`hot_words` must be a list"),
        ({"hot_words": {"ab": math.nan}}, "`hot_words`"),
        ({"alpha": -1}, "`alpha`"),
        ({"beta": math.nan}, "`beta`"),
        ({"beam_width": 0}, "`beam_width`"),
        ({"margin": 0}, "`margin`"),
        ({"unknown_penalty": -10}, "`unknown_penalty`"),
    ],
)
def test_bad_options(small, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ng.CTCDecoder(**{"labels": LETTERS, "model": small} | options)


def test_a_model_with_punctuation_gets_a_warning():
    with pytest.warns(UserWarning, match="cannot spell tokens such as ','") as caught:
        ng.CTCDecoder(LETTERS, ng.fit(["a, ab, b", "b a"]))
    assert caught[0].filename == __file__


def test_a_model_in_one_case_with_labels_in_both_gets_a_warning(small):
    with pytest.warns(UserWarning, match="both letter cases"):
        ng.CTCDecoder([*LETTERS, "A"], small)


def test_bad_transcripts_and_lengths(small):
    decoder, clips = ng.CTCDecoder(LETTERS, small), [clear_frames("ab|a")]
    assert decoder.word_error_rate(clips, ["ab b a b"]) == 0.5
    for said, message in (
        (["AB A"], "lower case"),
        (["a", "b"], "each of the 1"),
        ([""], "no words"),
    ):
        with pytest.raises(ValueError, match=message):
            decoder.tune(clips, said)
    for lengths in [5], [1, 1]:
        with pytest.raises(ValueError, match="`lengths`"):
            decoder.decode(clips, lengths)
