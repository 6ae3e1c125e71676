import pytest

from alcembed.corpus.collect import collect
from alcembed.documents.formats import ReadOptions
from tests.support.documents import PARAGRAPHS, saved

WORDS = " ".join(PARAGRAPHS).split()


def signs(tmp_path, lines):
    path = saved(tmp_path, "\n".join(lines * 30), "a.txt")
    return collect([path], tmp_path / "text.txt", ReadOptions())["not_prose"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (WORDS, "single token"),
        (["政府", "の", "政策", "。"], "single token"),
        (["# text = The", *(f"1\t{word}\t_\tNOUN" for word in WORDS)], "columns"),
        ([f'<p class="a">{paragraph}</p>' for paragraph in PARAGRAPHS], "HTML"),
        ([f'{{"body": "{paragraph}"}}' for paragraph in PARAGRAPHS], "JSON"),
    ],
)
def test_the_cause_is_named(tmp_path, lines, cause):
    [sign] = signs(tmp_path, lines)
    assert cause in sign


@pytest.mark.parametrize(
    "lines",
    [
        [*PARAGRAPHS, "Minutes", "If a < b and b > c, write <unk> or </p>."],
        ["委員会は月曜日に開かれ、古い港の再建についての報告を聞いた。"],
        [" ".join(WORDS * 20)],
    ],
)
def test_prose_has_no_such_sign(tmp_path, lines):
    assert signs(tmp_path, lines) == []
