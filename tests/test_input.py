"""Text as people really pass it gives the same model, and wrong arguments name their cause."""

import math
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram_nb as ng


def same(first, second):
    return first.vocabulary == second.vocabulary and first.counts() == second.counts()


@pytest.mark.parametrize("tokenizer", ["word", "char", "whitespace", lambda text: text.split(" ")])
def test_every_form_of_corpus_gives_one_model(tmp_path, owl, tokenizer):
    clean = ng.fit(owl, tokenizer=tokenizer)
    messy = tmp_path / "messy.txt"
    messy.write_bytes(("\ufeff" + "  \r\n\r\n".join(owl)).encode())
    tokens = [clean.tokenizer.split(line) for line in owl]
    forms = [messy, [messy], iter(owl), owl[::-1], pd.Series(owl), np.array(owl), tokens]
    forms += [[line + " \n" for line in ["", *owl]], [owl[0] + " ", *map(tuple, tokens[1:])]]
    for form in forms:
        assert same(ng.fit(form, tokenizer=tokenizer), clean)
    assert clean.evaluate(messy) == clean.evaluate(owl)


@pytest.mark.parametrize("tokenizer", ["word", "char"])
def test_composed_and_decomposed_are_one(tokenizer):
    composed, decomposed = (unicodedata.normalize(form, "Zoë") for form in ("NFC", "NFD"))
    model = ng.fit([composed, decomposed], tokenizer=tokenizer)
    assert model.count(composed) == model.count(decomposed) == 2
    assert model.score(composed) == model.score(decomposed)


def test_a_dot_is_an_ordinary_character():
    model = ng.fit(["st.john"], 2, tokenizer="char", smoothing=ng.MLE())
    assert model.count([ng.END]) == 1 and model.generate(seed=0) == ["st.john"]


def test_a_context_may_end_in_a_space():
    model = ng.fit(["a b"], 2, tokenizer="char", smoothing=ng.MLE())
    assert model.prob(" ", "a") == model.prob("b", "a ") == 1


@pytest.mark.parametrize("tokenizer", ["word", "whitespace"])
def test_written_markers(owl, tokenizer):
    wrapped = ng.fit([f"<s> {line} </s>" for line in owl], tokenizer=tokenizer)
    assert same(wrapped, ng.fit(owl, tokenizer=tokenizer))
    assert wrapped.score("<s> owls hunt </s>") == wrapped.score("owls hunt")
    with pytest.raises(ValueError, match="line 2"):
        ng.fit(["owls hunt", "owls </s> <s> hunt"], tokenizer="whitespace")


def test_an_error_names_the_line_of_a_file(tmp_path):
    (tmp_path / "marked.txt").write_text("owls hunt\n" * 200_000 + "owls <s> hunt\n")
    with pytest.raises(ValueError, match=r"marked.txt, line 200001 "):
        ng.fit(tmp_path / "marked.txt", tokenizer="whitespace")


@pytest.mark.parametrize("tokenizer", ["word", "whitespace"])
def test_a_written_unknown_is_that_token(tokenizer):
    model = ng.fit(["owls hunt <unk>"], 2, tokenizer=tokenizer, smoothing=ng.MLE())
    assert model.prob("frogs", "hunt") == model.prob(ng.UNKNOWN, "hunt") == 1


def test_lower_case_and_a_function_are_remembered():
    model = ng.fit(["Barn Owl/Hunts"], 2, tokenizer=lambda text: text.split("/"), lowercase=True)
    assert model.evaluate(["BARN OWL/hunts"]).unknown == 0
    assert model.prob("HUNTS", "Barn owl") == model.predict("barn owl")["hunts"]


@given(st.lists(st.text(max_size=12), max_size=4), st.sampled_from(["word", "char", "whitespace"]))
def test_any_text_gives_a_model_or_a_clear_error(texts, tokenizer):
    try:
        model = ng.fit(texts, tokenizer=tokenizer)
    except ValueError as error:
        assert "no text to fit" in str(error) or "NUL" in str(error)
    else:
        assert model.evaluate(texts).unknown == 0 and math.isfinite(model.evaluate(texts).loss)
        assert model.score(texts).tolist() == [model.score(text) for text in texts]


def test_likely_mistakes_are_pointed_out(owl):
    with pytest.warns(UserWarning, match='tokenizer="char"'):
        ng.fit(ng.load_corpus("names"))
    with pytest.warns(UserWarning, match="3 of 4 tokens are unknown"):
        ng.fit(owl).evaluate(["Owls Hunt Mice hide"])


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda m: ng.fit("owls hunt"), TypeError, r"\[text\].*Path"),
        (lambda m: m.evaluate("owls hunt"), TypeError, r"\[text\].*Path"),
        (lambda m: ng.fit([]), ValueError, "no text to fit"),
        (lambda m: m.evaluate([" "]), ValueError, "no text to evaluate"),
        (lambda m: ng.fit(None), TypeError, "not NoneType"),
        (lambda m: ng.fit(pd.DataFrame({"text": ["a b"]})), TypeError, "one column"),
        (lambda m: ng.fit(["a b", None]), TypeError, "position 1.*dropna"),
        (lambda m: m.score(["a", pd.NA]), TypeError, "position 1"),
        (lambda m: ng.fit([[1.5, 2]]), TypeError, "list of strings"),
        (lambda m: ng.fit(["a b"], 0), ValueError, "`order` must be from 1 to 64"),
        (lambda m: ng.fit(["a b"], 10**9), ValueError, "`order` must be from 1 to 64"),
        (lambda m: ng.fit(["a b"], 2.0), TypeError, "`order`"),
        (lambda m: ng.fit(["a b"], tokenizer="chars"), ValueError, "`tokenizer`"),
        (lambda m: ng.fit(["a b"], smoothing="mle"), TypeError, "`smoothing`"),
        (lambda m: ng.fit(["a b"], boundaries="no"), ValueError, "`boundaries`"),
        (lambda m: ng.fit(["a b"], min_count=0), ValueError, "`min_count`"),
        (lambda m: m.prob("owls hunt", "mice"), ValueError, r"prob\(token, context\)"),
        (lambda m: m.predict("owls", top=0), ValueError, "`top`"),
        (lambda m: m.predict(None), TypeError, "a string or a list"),
        (lambda m: m.generate("owls"), TypeError, "`count`"),
        (lambda m: m.generate(temperature=-1), ValueError, "`temperature`"),
        (lambda m: m.generate(top_p=0), ValueError, "`top_p`"),
        (lambda m: m.generate(seed=1.5), TypeError, "`seed`"),
        (lambda m: m.generate(max_tokens=10**12), ValueError, "`max_tokens`"),
        (lambda m: m.generate(min_tokens=5, max_tokens=4), ValueError, "above `max_tokens`"),
        (lambda m: m.generate(novel=None), ValueError, "`novel`"),
        (lambda m: m.prune(2), ValueError, "unigrams"),
    ],
)
def test_wrong_arguments(owl, call, error, message):
    with pytest.raises(error, match=message):
        call(ng.fit(owl))


def test_file_names_are_not_taken_for_texts(cases, owl):
    names, model = [str(path) for path in cases.glob("order_*.txt")], ng.fit(owl)
    calls = [ng.fit, ng.fit_unbounded, ng.split, model.evaluate, model.update]
    calls += [lambda texts: ng.mix([model], tune_on=texts)]
    calls += [lambda texts: ng.fit(owl, smoothing=ng.JelinekMercer(tune_on=texts))]
    for call in calls:
        with pytest.raises(ValueError, match=r"name of a file.*map\(Path, names\)"):
            call(names)
    assert "owls" in ng.fit([*names, *owl]).vocabulary


def test_sentences_are_not_taken_for_tokens(owl):
    model = ng.fit_unbounded(owl)
    for texts in (owl, owl[:1], ["猫睡了。", "狗醒了。"], pd.Series(owl)):
        with pytest.raises(ValueError, match="is a list of texts"):
            model.surprisal(texts)
        assert [found.text for found in model.copied(texts)] == list(texts)
    assert len(model.surprisal(["Mr.", "Owl", "hunts"])) == 4
    places = ng.fit([["New York", "sleeps"]])  # here a token may have a space in it
    assert [row.unknown for row in places.surprisal(["San Jose", "sleeps"])] == [True, False, False]


def test_a_corpus_past_the_limit_is_refused_before_it_is_all_read(monkeypatch):
    monkeypatch.setattr("ngram_nb.counting.joining.MAX_TOKENS", 1000)
    with pytest.raises(ValueError, match="may have 1,000 tokens"):
        ng.fit_unbounded(iter(lambda: "owls hunt for ever", None))


def test_users_text_stays_text_in_html():
    hostile = "<script>alert(1)</script>"
    model = ng.fit([f"a {hostile}", "a b"], tokenizer="whitespace", smoothing=ng.MLE())
    for shown in (model.surprisal(f"a {hostile}"), model.evaluate([f"{hostile} a"])):
        assert "<script>" not in shown._repr_html_() and "&lt;script&gt;" in shown._repr_html_()
