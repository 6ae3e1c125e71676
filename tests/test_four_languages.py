"""Real dumps in four scripts, from the loopback server to the matrices."""

import bz2
import gzip
import json
import os
import subprocess
import sys

import numpy as np
import pytest
import yaml

from alcembed.languages import LANGUAGES
from alcembed.model.rds import read_matrix
from tests.support.dump_server import MONTHS, Fault, dump_server

COMMON_WORDS = {
    "ja": {"の", "は", "に", "が", "を", "ある", "こと"},
    "bn": {"এবং", "ও", "করে", "একটি", "থেকে", "তিনি"},
    "it": {"di", "e", "il", "che", "è", "della"},
    "zh": {"的", "是", "在", "與", "研究", "一個"},
}
DIM = 8
CONFIG = {
    "check_disk": False,  # samples stand in for whole Wikipedias
    "languages": list(COMMON_WORDS),
    "fasttext": {"dim": DIM, "epochs": 1, "negatives": 2, "buckets": 1000},
    "glove": {"dim": DIM, "iterations": 2},
    "overrides": {"zh": {"tokenizer": "icu"}},
}


def alcembed(*arguments, **options):
    command = [sys.executable, "-m", "alcembed", *arguments]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stderr[-3000:]
    return result.stdout


@pytest.fixture(scope="module")
def project(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("four languages")
    alcembed("init", cwd=folder)
    (folder / "config" / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    with dump_server() as server:
        for code in COMMON_WORDS:
            dump = next((data / "dumps").glob(f"{code}wiki-*"))
            content = dump.read_bytes()
            if dump.suffix == ".gz":
                content = bz2.compress(gzip.decompress(content))
            (name,) = server.publish(f"{code}wiki", [content])
            server.fail(name, Fault(cut_after=100_000))
        variables = os.environ | {"ALCEMBED_DUMP_ORIGIN": server.origin}
        alcembed("run", "vectors", cwd=folder, env=variables)
    return folder


@pytest.mark.parametrize("code", COMMON_WORDS)
def test_most_frequent_words_are_real_words(project, code):
    vectors = project / "results" / code / f"glove_vectors_{code}wiki.txt"
    words = [line.split(" ")[0] for line in vectors.read_text("utf-8").splitlines()[:30]]
    assert COMMON_WORDS[code] <= set(words)
    assert code == "it" or not [word for word in words if word.isascii() and word.isalpha()]


@pytest.mark.parametrize("code", COMMON_WORDS)
@pytest.mark.parametrize("kind", ["fasttext", "glove"])
def test_matrices_come_with_their_dump_date(project, code, kind):
    results = project / "results" / code
    matrix = read_matrix(results / f"{kind}_transform_{code}wiki_{LANGUAGES[code].min_count}.rds")
    assert matrix.shape == (DIM, DIM)
    assert np.linalg.matrix_rank(matrix) == DIM
    assert json.loads((results / kind / "model.json").read_bytes())["dump_date"] == MONTHS[1]


@pytest.mark.parametrize("code", COMMON_WORDS)
def test_a_raw_paragraph_gives_its_corpus_line(project, code):
    text = (project / "work" / code / "text.txt").read_text("utf-8").split("\n")
    corpus = (project / "results" / code / f"{code}wiki_ppfinal.txt").read_text("utf-8").split("\n")
    choice = ["--tokenizer", "icu"] if code == "zh" else []
    tokens = alcembed("tokenize", "--language", code, *choice, input="\n".join(text[5:-1:97]))
    assert tokens.split("\n")[:-1] == corpus[5:-1:97]
