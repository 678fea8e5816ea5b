import pytest

from mfcore.store.home import Store
from tests.browser.driver import add_finished_run
from tests.export.samples import awkward_ratings


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


@pytest.fixture
def run_id(store):
    return add_finished_run(store, store.datasets.add(awkward_ratings(), "awkward").id)
