import pytest

from alcembed.documents.word_list import read_word_list
from tests.support.documents import saved


@pytest.mark.parametrize(
    "content",
    [
        "the\nc'est\n#mp\n",
        "the, c'est; #mp",
        "the\r\nc'est\r\n\r\n#mp".encode("utf-16"),
        "# Words to leave out\nthe  | an article\n | pronouns\nc'est\n#mp # a tag\n",
        "the c'est #mp",
        '"","x"\n"1","the"\n"2","c\'est"\n"3","#mp"\n',
        "My list\n\nword,lexicon\nthe,SMART\nc'est,SMART\n#mp,onix\n",
    ],
)
def test_lists_as_people_save_them(tmp_path, content):
    assert read_word_list(saved(tmp_path, content)) == ["the", "c'est", "#mp"]


def test_a_title_or_phrase_stays_whole(tmp_path):
    assert read_word_list(saved(tmp_path, "Party words\nthe\nof\n")) == ["Party words", "the", "of"]
