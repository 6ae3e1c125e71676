"""Real R reads our exports with the code in its page of the docs, and we read what it writes."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from alcembed.languages import LANGUAGES
from alcembed.model.rds import read_matrix, write_matrix
from alcembed.model.vector_export import write_text_vectors
from alcembed.text import folds
from tests.support.spelling import CHANGED, SHARED_CASES, UNCHANGED
from tests.text.test_tokenizer import tokenizer

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")

PAGE = Path(__file__).parents[2] / "docs/r.md"
WORDS = ["NA", "null", "nan", "dell'immigrazione", '"x', "#1", "città", "10"]


def defining(name):
    blocks = re.findall(r"```r\n(.*?)```", PAGE.read_text("utf-8"), re.S)
    return next(block for block in blocks if block.startswith(f"{name} <- function"))


def run_r(code, folder):
    (folder / "script.R").write_text(code, "utf-8")
    done = subprocess.run(["Rscript", "script.R"], cwd=folder, capture_output=True, text=True)
    if "no package called" in done.stderr:
        pytest.skip("R lacks a package")
    assert done.returncode == 0, done.stderr


def test_r_reads_the_exports(tmp_path):
    rng, results = np.random.default_rng(0), tmp_path / "results/it"
    vectors, transform = rng.normal(size=(len(WORDS), 4)).astype("f4"), rng.normal(size=(4, 4))
    results.mkdir(parents=True)
    write_text_vectors(results / "fasttext_vectors_itwiki.vec", WORDS, vectors, header=True)
    write_text_vectors(results / "glove_vectors_itwiki.txt", WORDS, vectors, header=False)
    write_matrix(results / "fasttext_transform_itwiki_25.rds", transform)
    checks = r"""
        stopifnot(identical(word_vectors, read_vectors("results/it/glove_vectors_itwiki.txt")))
        writeLines(rownames(word_vectors), "words.txt", useBytes = TRUE)
        context <- c("NA", "dell'immigrazione", "citt\u00e0")
        saveRDS(transform %*% colMeans(word_vectors[context, ]), "embedding.rds")
    """
    run_r(defining("read_vectors") + checks, tmp_path)
    assert (tmp_path / "words.txt").read_text("utf-8").split() == WORDS
    expected = transform @ vectors[[0, 3, 6]].mean(axis=0)
    assert np.allclose(read_matrix(tmp_path / "embedding.rds")[:, 0], expected, atol=1e-4)


def test_r_gets_our_tokens_from_the_command(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    checks = r"""
        texts <- c("Dell\u2019immi-\r\ngrazione\n\n\ufb01ne", NA, "", "Citt\u00e0!")
        expected <- list(c("dell'immigrazione", "fine"), character(), character(), "citt\u00e0")
        stopifnot(identical(alcembed_tokens(texts, "it"), expected))
    """
    run_r(defining("alcembed_tokens") + checks, tmp_path)


def test_r_alone_folds_as_we_do(tmp_path):
    cases = [(case["language"], case["text"]) for case in SHARED_CASES]
    cases += [(language, text) for language, text, *_ in CHANGED + UNCHANGED if language != "zh"]
    # Only we put spaces around the sign for a whole phrase.
    rows = [(code, LANGUAGES[code].script, text.replace("ﷺ", " ﷺ ")) for code, text in cases]
    (tmp_path / "cases.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    shutil.copy(Path(folds.__file__).with_name("spellings.tsv"), tmp_path)
    checks = """
        cases <- read.delim("cases.tsv", header = FALSE, quote = "", encoding = "UTF-8")
        writeLines(mapply(fold, cases$V3, cases$V1, cases$V2), "folded.txt", useBytes = TRUE)
    """
    run_r(defining("fold") + checks, tmp_path)
    folded = (tmp_path / "folded.txt").read_text("utf-8").splitlines()
    ours = [tokenizer(language).normalize(text).split() for language, text in cases]
    assert [line.split() for line in folded] == ours


def test_we_read_every_kind_of_matrix(tmp_path):
    run_r(
        """
        library(Matrix)
        m <- matrix(c(1, 0, 3, 4, 5, 0, 7, 8, 9.5), 3)
        lower <- m * lower.tri(m, diag = TRUE)
        sparse <- Matrix(m, sparse = TRUE)
        kinds <- list(
          m.base = m, m.named = `dimnames<-`(m, list(letters[1:3], LETTERS[1:3])),
          m.dense = Matrix(m, sparse = FALSE), m.columns = sparse,
          m.rows = as(sparse, "RsparseMatrix"), m.triples = as(sparse, "TsparseMatrix"),
          symmetric.dense = Matrix(m + t(m), sparse = FALSE),
          symmetric.sparse = Matrix(m + t(m), sparse = TRUE),
          lower.dense = Matrix(lower, sparse = FALSE), identity.diagonal = Diagonal(3))
        for (name in names(kinds)) saveRDS(kinds[[name]], paste0(name, ".rds"))
        saveRDS(m, "m.xz.rds", compress = "xz", version = 2)
        """,
        tmp_path,
    )
    m = np.array([[1, 4, 7], [0, 5, 8], [3, 0, 9.5]])
    expected = {"m": m, "symmetric": m + m.T, "lower": np.tril(m), "identity": np.eye(3)}
    paths = list(tmp_path.glob("*.rds"))
    assert len(paths) == 11
    for path in paths:
        assert np.array_equal(read_matrix(path), expected[path.name.split(".")[0]]), path.name
