"""The unbounded model, against a scan of the texts."""

import math
import pickle
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram_nb as ng
from ngram_nb.formats.native import read_record, write_record
from ngram_nb.models.suffix_array import Index

corpora = st.lists(st.text("abc", min_size=1, max_size=12), min_size=1, max_size=6)
queries = st.text("abcz", max_size=12)


def marked(texts, boundaries):
    return [[ng.START, *text, ng.END] if boundaries else list(text) for text in texts]


def places(texts, phrase):
    "Each occurrence of `phrase`, as the number of its text and the position after it."
    return [
        (number, stop)
        for number, text in enumerate(texts)
        for stop in range(max(len(phrase), text[0] == ng.START), len(text) + 1)
        if text[stop - len(phrase) : stop] == phrase
    ]


def longest_ending(texts, tokens):
    return next(tokens[i:] for i in range(len(tokens) + 1) if places(texts, tokens[i:]))


def expected_distribution(texts, context, vocabulary):
    "The smoothing rule, one length at a time."
    probability, known = (
        dict.fromkeys(vocabulary, 1 / len(vocabulary)),
        longest_ending(texts, context),
    )
    rungs = []
    for length in range(len(known) + 1):
        found = places(texts, known[len(known) - length :])
        if found not in rungs:
            rungs.append(found)
    for length, found in enumerate(rungs):
        # Go back to where the occurrences differ. Each start of a text differs from all others.
        back = 0
        while length and len(found) > 1 and all(stop > back for _, stop in found):
            if len({texts[number][stop - back - 1] for number, stop in found}) > 1:
                break
            back += 1
        pairs = {
            (texts[number][stop - back - 1] if stop > back else number, texts[number][stop])
            for number, stop in found
            if stop < len(texts[number])
        }
        counts = Counter(token for _, token in pairs)
        kept = {token: count - {1: 0.9, 2: 1.2}.get(count, 1.4) for token, count in counts.items()}
        if total := counts.total():
            spare = total - sum(kept.values())
            probability = {w: (kept.get(w, 0) + spare * p) / total for w, p in probability.items()}
    return probability


@given(corpora, st.text("abcz", min_size=1, max_size=5), st.booleans())
def test_counts_equal_a_scan(texts, phrase, boundaries):
    model = ng.fit_unbounded(texts, tokenizer="char", boundaries=boundaries)
    for tokens in ([*phrase], [ng.START, *phrase], [*phrase, ng.END], [ng.END]):
        assert model.count(tokens) == len(places(marked(texts, boundaries), tokens))


@pytest.mark.parametrize("boundaries", [True, False])
def test_nothing_crosses_a_boundary(boundaries):
    model = ng.fit_unbounded(["ab", "cd"], tokenizer="char", boundaries=boundaries)
    assert model.count("bc") == model.count("da") == model.count(["b", ng.END, "c"]) == 0
    assert model.longest_match("abcd").tokens == ["c", "d"]
    assert [row.text for row in model.copied("abcd", min_tokens=1)] == ["ab", "cd"]


@given(corpora, queries, st.booleans())
def test_longest_match_equals_a_scan(texts, context, boundaries):
    model = ng.fit_unbounded(texts, tokenizer="char", boundaries=boundaries)
    texts, match = marked(texts, boundaries), model.longest_match(context)
    assert match.tokens == longest_ending(texts, [ng.START] * boundaries + [*context])
    found = [texts[number][stop:] for number, stop in places(texts, match.tokens)]
    assert match.following == Counter(rest[0] for rest in found if rest)
    assert list(match.following.values()) == sorted(match.following.values(), reverse=True)
    assert not match.tokens or match.occurrences == len(found)


@given(corpora, queries, st.booleans(), st.booleans())
def test_probabilities_follow_the_rule(texts, text, boundaries, closed):
    model = ng.fit_unbounded(
        texts, tokenizer="char", boundaries=boundaries, closed_vocabulary=closed
    )
    texts, rows = marked(texts, boundaries), model.surprisal(text)
    for length, row in enumerate(rows):
        context = [ng.START] * boundaries + [*text[:length]]
        expected = expected_distribution(texts, context, list(model.vocabulary))
        assert model.predict(text[:length]) == pytest.approx(expected)
        assert model.distribution(text[:length]).sum() == pytest.approx(1)
        token = ng.UNKNOWN if row.unknown else row.token
        assert math.exp(-row.surprisal) == pytest.approx(expected.get(token, 0))
        assert row.order == max(len(longest_ending(texts, [*context, token])), 1)


@given(corpora, queries, st.integers(1, 4))
def test_copied_spans_are_disjoint_copies_and_miss_none(texts, text, least):
    spans = ng.fit_unbounded(texts, tokenizer="char").copied(text, min_tokens=least)
    assert [span.source for span in spans] == [
        next(number for number, known in enumerate(texts) if span.text in known) for span in spans
    ]
    texts, done = marked(texts, False), 0
    for span in spans:
        assert span.text == text[span.start : span.stop]
        assert span.start >= done and len(span.text) >= least
        assert span.occurrences == len(places(texts, [*span.text])) > 0
        done = span.stop
    free = [all(not s.start <= i < s.stop for s in spans) for i in range(len(text))]
    for start in range(len(text) - least + 1):
        assert not (all(free[start : start + least]) and places(texts, [*text[start:][:least]]))
    longest = max(len(longest_ending(texts, [*text[:stop]])) for stop in range(len(text) + 1))
    assert max((len(span.text) for span in spans), default=0) == longest * (longest >= least)


@given(corpora, corpora, queries, st.booleans())
def test_neither_line_order_nor_updating_changes_anything(first, second, text, boundaries):
    options = {"tokenizer": "char", "boundaries": boundaries}
    whole = ng.fit_unbounded(second[::-1] + first[::-1], **options)
    updated = ng.fit_unbounded(first, **options).update(second)
    assert updated.score(text) == whole.score(text)
    assert updated.predict(text) == whole.predict(text)
    assert updated.generate(3, seed=0, max_tokens=9) == whole.generate(3, seed=0, max_tokens=9)


def test_quoting_goes_by_the_words_as_written():
    model = ng.fit_unbounded(["we saw owls here", "we saw bats here", "we saw <unk>"], min_count=2)
    assert "owls" not in model.vocabulary
    assert [model.count(f"saw {word}") for word in ("owls", "frogs", "<unk>")] == [1, 0, 1]
    assert model.longest_match("we saw").following == {"<unk>": 1, "bats": 1, "owls": 1}
    assert model.longest_match("we saw frogs here").tokens == ["here"]
    assert [row.text for row in model.copied("we saw frogs here", 2)] == ["we saw"]
    assert not any("<unk>" in text for text in model.generate(50, seed=0))


def test_marked_text_stays_text():
    text = "<script>alert('$x$')</script> & <b>more"
    shown = ng.fit_unbounded([text[:20]], tokenizer="char").copied(text)._repr_html_()
    assert shown.count("<mark") == 1 and "&lt;script&gt;" in shown
    assert "<script" not in shown and "<b>" not in shown


@pytest.mark.parametrize("boundaries", [True, False])
@pytest.mark.parametrize("temperature", [1, 0.5])
def test_samples_follow_the_scores(owl, temperature, boundaries):
    model = ng.fit_unbounded(owl, boundaries=boundaries)
    texts = model.generate(20_000, seed=1, prompt="owls", max_tokens=2, temperature=temperature)

    def chance(token, context):
        powers = {w: p ** (1 / temperature) for w, p in model.predict(context).items()}
        return powers[token] / (sum(powers.values()) - powers[ng.UNKNOWN])

    for first, second in [("hunt", "mice"), ("hunt", "cats"), ("mice", "hide")]:
        expected = chance(first, "owls") * chance(second, f"owls {first}")
        observed = texts.count(f"owls {first} {second}") / len(texts)
        assert observed == pytest.approx(expected, abs=4 * math.sqrt(expected / len(texts)))


def test_a_token_far_back_still_counts():
    middle = "xy" * 500
    model = ng.fit_unbounded([f"a{middle}a", f"b{middle}b"], tokenizer="char")
    after = model.predict(f"a{middle}")
    assert after["a"] - after["b"] == pytest.approx(0.1)  # what a count of 1 keeps
    assert after["a"] == pytest.approx(model.prob("a", f"a{middle}"))


@pytest.mark.parametrize("unit", ["a", "abc"])
def test_a_long_repetitive_text_is_handled_whole(unit):
    # Work in proportion to each token's match would take hours here.
    text = unit * 200_000
    model = ng.fit_unbounded([text], tokenizer="char")
    assert math.isfinite(model.score(text + "z" + text))
    assert model.distribution(text[:-9]).sum() == pytest.approx(1)
    assert model.surprisal(text[:5000])[-2].order == 5001
    assert model.count(unit * 1000) == 199_001


def test_a_long_copy_is_one_span():
    text = "".join(np.random.default_rng(0).choice(list("abcd"), 50_000))
    spans = ng.fit_unbounded([text, text], tokenizer="char").copied(f"z{text}z")
    assert [span[:3] for span in spans] == [(1, 50_001, 2)]


def test_it_survives_saving_and_pickling(owl, tmp_path):
    model = ng.fit_unbounded(owl, lowercase=True, min_count=2)
    model.save(tmp_path / "owl.ngram", texts=True)
    for copy in (ng.load(tmp_path / "owl.ngram"), pickle.loads(pickle.dumps(model))):
        assert copy.predict("Owls hunt") == model.predict("Owls hunt")
        assert copy.longest_match("hunt voles") == model.longest_match("hunt voles")
        assert copy.update(["voles hide"]).count("voles") == model.count("voles") + 1


def test_wrong_requests_name_their_cure(owl, tmp_path):
    model = ng.fit_unbounded(owl)
    with pytest.raises(ValueError, match="make one with `fit`"):
        model.save(tmp_path / "owl.ngram", texts=False)
    assert not list(tmp_path.iterdir())
    with pytest.raises(ValueError, match="Repeat the texts"):
        model.update(["mice hide"], weights=[2])
    with pytest.raises(ValueError, match="min_tokens"):
        model.copied("owls hunt", min_tokens=0)
    assert model.longest_match(["owls", ng.END, "hunt"]).tokens == ["hunt"]
    with pytest.raises(TypeError, match="not one string"):
        ng.fit_unbounded("owls hunt")


@pytest.mark.parametrize(("name", "tokenizer"), [("names", "char"), ("austen", "word")])
def test_it_is_as_good_as_kneser_ney(name, tokenizer):
    train, valid, _ = ng.split(ng.load_corpus(name))
    bounded = ng.fit(train, order=5, tokenizer=tokenizer).evaluate(valid)
    assert ng.fit_unbounded(train, tokenizer=tokenizer).evaluate(valid).loss < bounded.loss + 0.02


def in_full(copies):
    return [(*row, row.char_start, row.char_stop, row.source) for row in copies], copies.share


@given(corpora, st.lists(st.text("abcz ", max_size=12), max_size=5), st.booleans())
def test_many_texts_get_what_each_would_alone(texts, asked, boundaries):
    model = ng.fit_unbounded([*texts, "a b"], tokenizer="char", boundaries=boundaries)
    asked = ["ab ab", *asked]
    expected = [in_full(model.copied(text, 2)) for text in asked]
    for many in (asked, iter(asked), np.array(asked, object), list(map(list, asked))):
        assert list(map(in_full, model.copied(many, 2))) == expected
    for text, (rows, _) in zip(asked, expected, strict=True):
        assert all(text[row[0] : row[1]] == row[3] for row in rows)


def test_copies_are_placed_in_the_text_as_typed(tmp_path):
    model = ng.fit_unbounded(["no owls", "I don't know, Zoë said"], lowercase=True)
    text = "<b> İİ\0 So  I DON’T\nknow ,Zoe\u0308 thought"
    (row,) = copies = model.copied(text, 3)
    assert row.text == text[row.char_start : row.char_stop] == "I DON’T\nknow ,Zoe\u0308"
    assert copies.tokens[row.start : row.stop] == ["i", "don't", "know", ",", "zoë"]
    assert row.source == 1 and in_full(pickle.loads(pickle.dumps(copies))) == in_full(copies)
    assert model.copied("<s> no owls </s>", 2)[0].char_start == 4
    (tmp_path / "words.txt").write_text("owls\n\nfrogs\n")
    assert [found.share for found in model.copied(tmp_path / "words.txt", 1)] == [1, 0, 0]
    assert [found.share for found in model.copied(ng.open_texts(tmp_path), 1)] == [1, 0]
    assert model.copied(iter(["no", "owls"] * 9000), 2).share == 1
    with pytest.raises(TypeError, match="position 1"):
        model.copied(["no owls", None])


def test_integer_tokens_are_searched_too():
    model = ng.fit_unbounded([[2, 7], [3, 1, 4, 1, 5]])
    one, rows = model.copied(np.array([9, 1, 4, 1]), 2), np.array([[9, 1, 4, 1], [2, 7, 0, 0]])
    assert one.tokens == [9, 1, 4, 1] and one == [(1, 4, 1, "1 4 1")] and one[0].source == 1
    assert model.copied(rows, 2) == model.copied(rows.tolist(), 2) == [one, [(0, 2, 1, "2 7")]]
    assert model.longest_match([9, 1]) == ([1], 2, {4: 1, 5: 1})


@pytest.mark.parametrize("mmap", [False, True])
@given(corpora, queries, st.booleans())
def test_loading_builds_no_index(tmp_path_factory, mmap, texts, text, boundaries):
    model = ng.fit_unbounded(texts, tokenizer="char", boundaries=boundaries)
    model.save(path := tmp_path_factory.mktemp("index") / "model.ngram")
    with patch.object(Index, "of", side_effect=AssertionError):
        loaded = ng.load(path, mmap=mmap)
        assert loaded.score(text) == model.score(text)
        assert in_full(loaded.copied(text, 2)) == in_full(model.copied(text, 2))


def test_a_false_index_under_a_true_checksum_is_refused(owl, tmp_path):
    ng.fit_unbounded(owl).save(path := tmp_path / "owl.ngram")
    record = read_record(path)
    sound = record["index"]
    faults = [{}, [], sound | {"parent": np.maximum(sound["parent"], sound["root"])}]
    faults += [sound | {"parent": np.minimum(sound["parent"], sound["rows"])}]  # a loop
    for name, value in sound.items():
        wrong = [None, "0", -2, 10**6]
        if isinstance(value, np.ndarray):
            wrong += [value[:-1], value[:, None], value.astype(float)]
            for place, number in [(0, -2), (0, 10**6), (-1, -2), (-1, 10**6)]:
                wrong.append(value.copy())
                wrong[-1][place] = number
        faults += [sound | {name: other} for other in wrong]
    for fault in faults:
        write_record(tmp_path / "false.ngram", record | {"index": fault})
        with pytest.raises(ValueError, match="index in this file is damaged"):
            ng.load(tmp_path / "false.ngram")


@pytest.mark.parametrize("min_count", [1, 2])
def test_blank_texts_keep_their_numbers(tmp_path, min_count):
    first, more = ["", "a b", " ", "", "b a rare", ""], ["", "a a"]
    model = ng.fit_unbounded(first, min_count=min_count).update(more)
    model.save(tmp_path / "model.ngram")
    for index in (model, ng.load(tmp_path / "model.ngram"), pickle.loads(pickle.dumps(model))):
        assert [found[0].source for found in index.copied(["a b", "b a", "a a"], 2)] == [1, 4, 7]


def test_changing_a_match_does_not_change_the_next():
    model = ng.fit_unbounded(["a b a"])
    model.longest_match("z").following.clear()
    assert model.longest_match("z").following == {"a": 2, "b": 1, ng.END: 1}
