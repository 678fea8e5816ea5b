import pytest

import mfcore
from mfcore.data.demo import generate_demo
from mfcore.data.splits import Split


@pytest.fixture(scope="package")
def parts():
    return Split().apply(generate_demo())


@pytest.fixture(scope="package")
def model(parts):
    """As a stored run is: it knows of the held-out parts, to hide them."""
    fitted = mfcore.fit(parts.train, mfcore.Config(method="sgd"), parts.validation)
    return fitted.hiding(parts.ratings)
