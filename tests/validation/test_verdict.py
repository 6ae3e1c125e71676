import pytest

from alcembed.validation.verdict import judge_model

STRONG = {"margin": 0.4, "self_retrieval": 0.6}


def verdict(tokens=10**8, held_out=STRONG, shipped=STRONG, rare=STRONG, faults=()):
    return judge_model(held_out | {"shipped": shipped, "lower_quartile": rare}, tokens, [*faults])


@pytest.mark.parametrize(
    ("case", "grade"),
    [
        ({}, "good"),
        ({"tokens": 10**7}, "good"),
        ({"tokens": 10**7 - 1}, "fair"),
        ({"tokens": 1_999_999}, "poor"),
        ({"held_out": STRONG | {"margin": 0.2}}, "fair"),
        ({"held_out": STRONG | {"margin": 0.1}}, "poor"),
        ({"held_out": STRONG | {"self_retrieval": 0.3}}, "fair"),
        ({"shipped": STRONG | {"self_retrieval": 0.1}}, "poor"),
        ({"faults": ["changed"]}, "poor"),
    ],
)
def test_the_weakest_check_decides(case, grade):
    assert verdict(**case)["grade"] == grade


def test_weak_rare_words_are_noted_without_changing_the_grade():
    weak = verdict(rare=STRONG | {"margin": 0.05})
    assert weak["weak_on_rare_words"] and weak["grade"] == "good"
    assert not verdict()["weak_on_rare_words"]
