"""The figures that R's conText computes on its own sample of speeches."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import alcembed
from alcembed.model.rds import read_matrix


@pytest.fixture(scope="module")
def published(data):
    folder = data / "context"
    return alcembed.load(
        vectors=folder / "glove_vectors.txt", transform=folder / "transform.rds", language="en"
    )


@pytest.fixture(scope="module")
def corpus(published, data):
    return published.read(data / "context/speeches.tsv", text="tokens", tokenized=True)


@pytest.fixture(scope="module")
def found(published, corpus):
    return published.contexts(corpus, "immigr*", window=6)


@pytest.fixture
def expected(data):
    return lambda name: pd.read_csv(data / f"context/expected_{name}.tsv", sep="\t")


def assert_same_by(ours, theirs, keys, value):
    merged = ours.merge(theirs, left_on=list(keys), right_on=list(keys.values()))
    assert len(merged) == len(ours) == len(theirs)
    assert_allclose(merged[value], merged["value"], rtol=1e-4)


def test_contexts(found, expected):
    theirs = expected("contexts").rename(columns={"pattern": "match"})
    assert found.table[list(theirs)].to_numpy().tolist() == theirs.to_numpy().tolist()


def test_group_embeddings(found, expected):
    ours, theirs = found.group_embeddings("party"), expected("group_embeddings")
    assert_allclose(ours.iloc[:, 1:], theirs.iloc[:, 1:], rtol=1e-4, atol=1e-6)


def test_cosines(found, expected):
    keys = {"party": "target", "word": "feature"}
    neighbors = found.neighbors("party").table
    assert_same_by(neighbors, expected("neighbors"), {**keys, "rank": "rank"}, "similarity")
    similarity = found.similarity(["reform", "enforcement"], "party").table
    assert_same_by(similarity, expected("similarity"), keys, "similarity")
    assert_same_by(found.ratio("party", "R").table, expected("ratio"), {"word": "feature"}, "ratio")
    keys = {"party": "target", "context": "context", "rank": "rank"}
    nearest = found.nearest_contexts("party", within_group=False).table
    assert_same_by(nearest, expected("nearest_contexts"), keys, "similarity")


def test_regression(published, corpus, expected):
    result = published.contexts(corpus, "immigrants", window=6).regress(
        "party + gender", cluster=None
    )
    theirs = expected("regression")
    assert list(result["term"]) == list(theirs["coefficient"])
    names = [
        "normed.estimate.orig",
        "normed.estimate.deflated",
        "std.error",
        "lower.ci",
        "upper.ci",
    ]
    assert_allclose(result.table.iloc[:, 1:6], theirs[names], rtol=1e-4)
    coefficients = expected("regression_coefficients").iloc[:, 1:]
    assert_allclose(result.coefficients.iloc[:, 1:], coefficients, rtol=1e-4, atol=1e-6)


def test_clustered_regression(published, corpus, expected):
    hits = published.contexts(corpus, "immigrants", window=6)
    ours = hits.regress(
        "party + gender", cluster="document", weights="cluster", correction="stata"
    ).table
    theirs = expected("regression_clustered")
    assert_allclose(ours["squared_norm"], theirs["normed.estimate.orig"], rtol=1e-4)
    assert_allclose(ours["squared_norm_debiased"], theirs["normed.estimate.deflated"], rtol=1e-4)
    # conText's jackknife takes its n from the 288 rows, and ours from the 143 clusters.
    rescaled = ours["std_error"] * np.sqrt((287 / 288) / (142 / 143))
    assert_allclose(rescaled, theirs["std.error"], rtol=1e-4)


def test_transform(published, corpus, data):
    theirs = read_matrix(data / "context/expected_transform_log.rds")
    with pytest.warns(UserWarning, match="does not improve"):
        ours = published.refit(corpus, window=6).transform
    assert_allclose(ours, theirs, rtol=1e-4, atol=1e-5)


def test_spanish_speeches_are_refused(published, data):
    path = data / "parliament/parlamint-es-2019-2020.tsv.xz"
    speeches = pd.read_csv(path, sep="\t", nrows=50)
    with pytest.raises(alcembed.AlcembedError, match="look like `es`"):
        published.contexts(speeches, "gobierno")
