import shutil

import pytest

from tests.support.validation import MARKUP, make_run, validated, walk_lines


@pytest.fixture(scope="session")
def lines():
    return walk_lines()


@pytest.fixture(scope="session")
def run(tmp_path_factory, lines):
    return make_run(tmp_path_factory.mktemp("run"), lines)


@pytest.fixture
def own_run(run, tmp_path):
    """A copy to damage."""
    return shutil.copytree(run, tmp_path / "run")


@pytest.fixture(scope="session")
def validation(run):
    """The path of the run's validation.json."""
    pairs = run / "<i>pairs.tsv"
    pairs.write_text("law\ttax\t3\nw1\tw2\t1\nw3\tw4\t2\nw5\tabsent\t9\n")
    analogies = run / "analogies.txt"
    analogies.write_text(": <u>first\nw1 w2 w3 w4\n: unanswerable\nw1 w2 w3 absent\n")
    validated(
        run,
        run / "results/validation.json",
        words=["LAW", MARKUP, "حرية", "自由", "<b>absent"],
        similarity_files=[str(pairs)],
        analogy_files=[str(analogies)],
    )
    return run / "results/validation.json"


@pytest.fixture(scope="session")
def tested_run(tmp_path_factory, lines):
    """A run that kept enough text out of training to be tested on it."""
    return make_run(tmp_path_factory.mktemp("tested"), lines, unseen=0.2)


@pytest.fixture(scope="session")
def tested_validation(tested_run):
    validated(tested_run, tested_run / "results/validation.json")
    return tested_run / "results/validation.json"
