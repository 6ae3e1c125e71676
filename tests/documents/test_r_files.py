import shutil
import subprocess
import tracemalloc

import pytest

from alcembed.errors import AlcembedError
from tests.support.documents import assert_clean, read

pytestmark = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")

SCRIPT = r"""
clean <- data.frame(
    party = factor(c("PP", "M\u00e1s"), c("PP", "M\u00e1s")),
    score = c(1.5, -2.25),
    text = c('S\u00ed; "no", NA', "null"))
saveRDS(clean, "plain.rds")
saveRDS(clean, "old.rds", version = 2, compress = "xz")
saveRDS(structure(clean, class = c("tbl_df", "tbl", "data.frame")), "tibble.RDS")
texts <- setNames(clean$text, c("a", "b"))
saveRDS(structure(texts, class = c("corpus", "character"), docvars = clean[1:2]), "corpus.rds")
helper <- function(x) x + 1
fit <- lm(dist ~ speed, cars)
words <- c("a", "b")
save(helper, fit, words, cars, clean, file = "workspace.RData")
other <- data.frame(text = "x")
save(clean, other, file = "two.rda")
saveRDS(words, "texts.rds")
saveRDS(diag(2), "matrix.rds")
types <- data.frame(
    text = c("a", NA), party = c("NA", NA), group = factor(c(NA, "b")), n = c(NA, 2L),
    day = as.Date(c("1955-03-31", NA)), time = as.POSIXct(c("2020-04-01 00:30", NA), "Asia/Tokyo"))
types$side <- structure(c(2, NA), labels = c(Left = 1, Right = 2), class = "haven_labelled")
saveRDS(types, "types.rds")
saveRDS(data.frame(text = c(strrep("long ", 20000), rep("short", 2000))), "uneven.rds")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    (folder / "write.R").write_text(SCRIPT)
    subprocess.run(["Rscript", "write.R"], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize(
    "name", ["plain.rds", "old.rds", "tibble.RDS", "corpus.rds", "workspace.RData"]
)
def test_tables_as_r_saves_them(folder, name):
    assert_clean(frame := read(folder / name))
    assert list(frame["party"].cat.categories) == ["PP", "Más"]


def test_missing_values_dates_and_labels(folder):
    assert read(folder / "types.rds").to_csv(index=False).split("\n") == [
        "party,group,n,day,time,side,text",
        "NA,,,1955-03-31,2020-04-01 00:30:00,Right,a",
        ",b,2,,,,",
        "",
    ]


def test_choosing_among_objects(folder):
    assert list(read(folder / "texts.rds")["text"]) == ["a", "b"]
    assert_clean(read(folder / "two.rda", sheet="clean"))
    for name, message in [("two.rda", "tables clean, other"), ("matrix.rds", "no data frame")]:
        with pytest.raises(AlcembedError, match=message):
            read(folder / name)


def test_one_long_speech_does_not_make_all_take_its_room(folder):
    read(folder / "plain.rds")
    tracemalloc.start()
    assert len(read(folder / "uneven.rds")) == 2001
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20_000_000
