import pytest

from alcembed.validation.verdict import RECOGNIZED, TOKENS, judge_model

STRONG = {"margin": 0.4, "self_retrieval": 0.6}
LOW, MIDDLE, HIGH = ({"interval": pair} for pair in ([0.1, 0.3], [0.2, 0.5], [0.4, 0.6]))


def on_unseen(recognized=0.9, frequent=MIDDLE, rare=MIDDLE):
    return {"recognized": recognized, "frequent": frequent, "rare": rare}


def verdict(unseen=None, tokens=10**8, held_out=STRONG, shipped=STRONG, rare=STRONG, faults=()):
    reconstruction = held_out | {"shipped": shipped, "lower_quartile": rare}
    return judge_model(unseen, reconstruction, tokens, [*faults])


@pytest.mark.parametrize(
    ("case", "grade"),
    [
        ({"unseen": on_unseen(RECOGNIZED.good)}, "good"),
        ({"unseen": on_unseen(RECOGNIZED.good - 0.01)}, "fair"),
        ({"unseen": on_unseen(RECOGNIZED.fair - 0.01)}, "poor"),
        ({"unseen": on_unseen(), "tokens": TOKENS.good - 1}, "fair"),
        ({"unseen": on_unseen(), "tokens": TOKENS.fair - 1}, "poor"),
        ({"unseen": on_unseen(), "faults": ["changed"]}, "poor"),
        ({"unseen": on_unseen(), "held_out": STRONG | {"self_retrieval": 0.1}}, "good"),
        ({}, "fair"),
        ({"held_out": STRONG | {"margin": 0.1}}, "poor"),
        ({"shipped": STRONG | {"self_retrieval": 0.1}}, "poor"),
    ],
)
def test_the_weakest_check_decides_and_only_unseen_text_shows_a_good_model(case, grade):
    assert verdict(**case)["grade"] == grade


@pytest.mark.parametrize(
    ("frequent", "rare", "weaker"),
    [(LOW, HIGH, "frequent"), (HIGH, LOW, "rare"), (LOW, MIDDLE, None)],
)
def test_the_advice_names_the_words_that_clearly_do_worse(frequent, rare, weaker):
    assert verdict(on_unseen(frequent=frequent, rare=rare))["weaker_words"] == weaker


def test_weak_rare_words_are_noted_without_changing_the_grade():
    weak = verdict(on_unseen(), rare=STRONG | {"margin": 0.05})
    assert weak["weak_on_rare_words"] and weak["grade"] == "good"
    assert not verdict()["weak_on_rare_words"]
