import pytest

import alcembed
from tests.support.analysis import make_speeches, write_model


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    return alcembed.load(write_model(tmp_path_factory.mktemp("results")))


@pytest.fixture
def speeches():
    return make_speeches()


@pytest.fixture(scope="session")
def hits(model):
    return model.contexts(make_speeches(), "bank")
