import pandas as pd
import pytest

from alcembed.errors import AlcembedError
from alcembed.validation.rating.answers import read_answers
from alcembed.validation.rating.preferences import score_choices
from alcembed.validation.rating.study import Cue, Study, read_study

STUDY = Study(
    id="0123abcd",
    models=("ours", "theirs"),
    rounds=1,
    cues=[
        Cue(word="law", lists=(["court", "act"], ["rule", "judge"]), first=0),
        Cue(word="tax", lists=(["levy", "toll"], ["duty", "fee"]), first=1),
    ],
)


def code(rater, answers, study="0123abcd"):
    return f"alc-{study}-{rater:012x}-{answers}-end"


def read(folder, *texts):
    for number, text in enumerate(texts):
        (folder / f"{number}.txt").write_text(text, "utf-8")
    return read_answers([folder], STUDY)


def test_codes_are_found_anywhere_and_counted_once(tmp_path):
    first, second = code(1, "0100af0001as"), code(2, "0000af0000bf")
    survey = f'\ufeffExport\r\nid;code\r\n7;"{first.upper()} "\r\n\r\n8;{code(3, "out")}\r\n'
    found = read(tmp_path, survey, f"Here it is: {second}. Thanks!", first)
    assert (found.raters, found.screened_out) == (2, 1)
    assert [tuple(row.values())[1:] for row in found.choices[:2]] == [
        ("law", "act", "rule", True, True),
        ("tax", "fee", "levy", False, False),
    ]
    scores = score_choices(pd.DataFrame(found.choices))
    assert scores["share_first"].tolist() == [1, 0.5, 0.75]
    assert scores["choices"].tolist() == [2, 2, 4]
    assert scores["ci_low"][0] == pytest.approx(0.025**0.5)


def test_no_damage_to_a_code_drops_its_rater_unnoticed(tmp_path):
    whole, other = code(1, "0100af0001as"), code(2, "0000af0000bf")
    expected = read(tmp_path, f"{other}\n{whole}")
    for harmless in (whole[1:], whole[4:], whole.replace("-", "–"), "\u200b".join(whole)):
        assert read(tmp_path, f"{other}\nALC-based, 1234af5678bf: {harmless}") == expected
    damaged = [whole[start:] for start in range(5, len(whole) - 6)]
    damaged += [whole[:end] for end in range(8, len(whole))] + [whole[1:-1], code(3, "out")[6:]]
    for place in range(4, len(whole)):
        damaged += [whole[:place] + slip + whole[place + 1 :] for slip in ("", " ", "\n")]
    for text in damaged:
        with pytest.raises(AlcembedError, match=r"line [23]: this code is"):
            read(tmp_path, f"{other}\n{text}")


def test_a_key_of_version_1_scores_its_codes(tmp_path):
    (key := tmp_path / "rating.key.json").write_text(
        '{"id": "0123abcd", "models": ["a", "b"], "rounds": 1, '
        '"cues": [{"word": "law", "lists": [["court", "act"], ["rule", "judge"]], "first": 1}]}'
    )
    (answers := tmp_path / "answers.txt").write_text("alc-0123abcd-00000000000a-0100bs-end")
    [choice] = read_answers([answers], read_study(key)).choices
    assert tuple(choice.values()) == ("00000000000a", "law", "rule", "act", True, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no answer code"),
        (code(1, "out"), "nothing to score"),
        (code(1, "0000af0000af", study="ffffffff"), "another page"),
        ("\n" + code(1, "0000af0000af")[:-7], "line 2: this code is cut short"),
        (code(1, "0000af"), "cut short"),
        (code(1, "0000af0099af"), "mistyped"),
        (code(1, "0000af0000af") + code(1, "0000bf0000af"), "other answers elsewhere"),
    ],
)
def test_bad_answers_are_refused(text, message, tmp_path):
    with pytest.raises(AlcembedError, match=message):
        read(tmp_path, text)
