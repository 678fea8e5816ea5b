import os
from pathlib import Path

import pytest

# Most tests' servers never train with Keras, so loading it ahead would only slow the others.
os.environ.setdefault("MF_STUDIO_WARM_UP", "0")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real rating files, which may not be redistributed."""
    folder = os.environ.get("MF_STUDIO_TEST_DATA")
    if not folder:
        pytest.skip("MF_STUDIO_TEST_DATA does not name the folder of real rating files")
    return Path(folder)


@pytest.fixture(autouse=True)
def _own_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MF_STUDIO_HOME", str(tmp_path_factory.mktemp("home")))
