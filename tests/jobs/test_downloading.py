"""The MovieLens download, from a stand-in for its site that speaks TLS on loopback."""

import hashlib
import secrets
from datetime import UTC, datetime

import pytest
import trustme

import mfcore
from mfcore.jobs.loading import load
from mfcore.jobs.requests import Request
from mfcore.reading import movielens
from mfcore.store.home import Store
from tests.data.mirror import serving
from tests.reading.samples import as_zip

ZIP = as_zip(
    {
        "ml/u.data": b"7,1,5\n7,2,3\n8,1,4\n",
        "ml/u.item": b"id,title\n1,Up\n2,Heat\n",
        "ml/x.png": secrets.token_bytes(2**18),
    }
)
AUTHORITY = trustme.CA()
CERTIFICATES = {
    "sound": AUTHORITY.issue_cert("127.0.0.1"),
    "lapsed": AUTHORITY.issue_cert("127.0.0.1", not_after=datetime(2024, 1, 1, tzinfo=UTC)),
    "a stranger's": trustme.CA().issue_cert("127.0.0.1"),
}


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


@pytest.fixture
def download(store, tmp_path, monkeypatch):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem"))
    edition = movielens.Edition("Made up", hashlib.sha256(ZIP).hexdigest())
    monkeypatch.setitem(movielens.EDITIONS, "ml-100k", edition)

    def fetch(route="", content=ZIP, certificate="sound", step=lambda share, text: None):
        (tmp_path / "ml-100k.zip").write_bytes(content)
        with serving(tmp_path, CERTIFICATES[certificate]) as address:
            monkeypatch.setenv(movielens.MIRROR_VARIABLE, address + route)
            return load(store, Request.download(store, "ml-100k"), step)

    return fetch


@pytest.mark.parametrize("route", ["", "/moved"])
def test_a_download_with_the_pinned_checksum_is_loaded(store, download, route):
    steps = []

    outcome = download(route, step=lambda *step: steps.append(step))

    assert store.datasets.ratings(outcome.dataset_id).titles.tolist() == ["Up", "Heat"]
    shares = [share for share, text in steps if text == "Downloading Made up"]
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"content": ZIP + b"!"}, "wrong checksum"),
        ({"route": "/gone"}, "error 404"),
        ({"route": "/cut-off"}, "the connection broke"),
        ({"certificate": "lapsed"}, "certificate has lapsed"),
        ({"certificate": "a stranger's"}, "can't be verified"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_failed_download_says_why_and_offers_the_upload(store, download, fault, cause):
    with pytest.raises(mfcore.UserError, match=f"{cause}.*upload the zip"):
        download(**fault)

    assert store.datasets.all() == []
    assert not any(store.scratch.iterdir())
