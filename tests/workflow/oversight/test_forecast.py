import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from alcembed.dumps.extract import extract
from alcembed.errors import AlcembedError
from alcembed.languages import LANGUAGES
from alcembed.workflow.costs import COSTS
from alcembed.workflow.oversight.estimates import Estimate
from alcembed.workflow.oversight.forecast import Forecast, require_room
from alcembed.workflow.reruns.backlog import Backlog
from alcembed.workflow.roster import Roster


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def forecasts(roster):
    backlog = Backlog(roster)
    return [Forecast.of(roster, name, backlog[name].jobs()) for name in roster.names]


def test_every_language_has_its_own_size_and_scratch_stays_far_below_their_sum():
    each = forecasts(Roster({"languages": "all"}))
    total = Forecast.total(each)
    assert len({part.download for part in each}) > 0.9 * len(LANGUAGES)
    assert total.scratch < 0.3 * (total.download + total.counts)


def test_every_stage_has_a_cost_before_any_file_exists():
    """The sweep of a language with a min count of 15 never encodes at that count."""
    roster = Roster({"languages": "mt", "min_count": 15})
    load = Estimate(roster, "mt", 2000)
    assert all(cost(load).memory_mb > 0 for cost in COSTS.values())
    assert COSTS["compare_min_counts"](load).memory_mb > COSTS["validate"](load).memory_mb


# Measured: bytes of text, then tokens, words, cells, and bytes in work/ and results/, in millions.
@pytest.mark.parametrize(
    ("language", "min_count", "text", "measured"),
    [
        ("en", 10, 11.9, (1.98, 0.0087, 3.1, 276)),
        ("es", 10, 22.2, (3.59, 0.0141, 4.9, 409)),
        ("en", 10, 75.1, (11.99, 0.0431, 21.9, 1237)),
        ("ko", 15, 770.4, (82.57, 0.3423, 267.0, 8659)),
    ],
    ids=["State of the Union", "Spain's Congress", "English Wikipedia", "Korean Wikipedia"],
)
def test_the_sizes_of_real_corpora_are_within_a_factor_of_two(language, min_count, text, measured):
    with Path("a.txt").open("wb") as file:
        file.truncate(int(text * 1e6))
    corpus = {"language": language, "files": "a.txt", "min_count": min_count}
    roster = Roster({"corpora": {"a": corpus}})
    load, (forecast,) = Estimate(roster, "a", 2000), forecasts(roster)
    found = (
        load.million_tokens,
        load.words / 1e6,
        load.million_cells,
        forecast.work + forecast.results,
    )
    assert all(0.5 < ours / real < 2 for ours, real in zip(found, measured, strict=True)), found


@pytest.mark.parametrize("code", ["csb", "tn", "bn"])
def test_the_text_of_real_dumps_is_within_a_factor_of_two(data, code):
    (dump,) = data.glob(f"dumps/{code}wiki*")
    own = {"dump_files": str(dump), "tokenizer": "whitespace"}
    expected = Estimate(Roster({"languages": code, "overrides": {code: own}}), code, 2000).text_mb
    extract([dump], code, Path("text"))
    assert 0.5 < expected * 1e6 / Path("text").stat().st_size < 2


def test_only_a_run_that_clearly_cannot_fit_is_refused(monkeypatch):
    def leave_free(megabytes):
        monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=megabytes * 1e6))

    roster = Roster({"languages": "it"})
    total = Forecast.total(each := forecasts(roster))
    need = total.work + total.results + total.scratch
    leave_free(0.6 * need)
    require_room(roster, each)
    leave_free(0.4 * need)
    with pytest.raises(AlcembedError, match=r"work, results, work/scratch has [\d.]+ GB free"):
        require_room(roster, each)
    require_room(Roster({"languages": "it", "check_disk": "false"}), each)
