import gzip
import hashlib
import json
import secrets
import signal
import subprocess
import sys
from dataclasses import asdict, replace
from pathlib import Path

import pytest

import mfcore
from mfcore.data import movielens
from mfcore.data.folder import list_files
from mfcore.jobs.context import StoppedError
from mfcore.jobs.loading import Request, Source, load
from mfcore.store.home import Store
from tests.data.mirror import serving
from tests.data.reading.samples import as_zip, triples, with_values

RATINGS = b"7,1,5\n7,2,3\n8,1,4\n8,3,oops\n8,2,1\n"
TITLES = b"id,title\n1,Up\n2,Heat\n"


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


def uploaded(store, name, content):
    path = store.scratch / secrets.token_hex(4)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content)
    return Source(name, str(path))


def upload(store, content=RATINGS, name="mine.csv"):
    return Request(name, {"ratings": uploaded(store, name, content)})


def loaded(store, request):
    through_json = Request(**json.loads(json.dumps(asdict(request))))
    return store.datasets.get(load(store, through_json).dataset_id)


def test_an_upload_is_stored_with_its_account_and_reopened_without_parsing(store):
    dataset = loaded(store, upload(store))
    assert store.datasets.table(dataset.id, "skipped")["line"].tolist() == [4]
    assert not any(store.scratch.iterdir())
    (store.datasets.folder(dataset.id) / "ratings.source").unlink()
    assert triples(Store(store.home).datasets.ratings(dataset.id))[-1] == ("8", "2", 1)


def test_changed_choices_replace_a_data_set_only_if_it_has_no_runs(store):
    first = loaded(store, upload(store))
    second = loaded(store, replace(Request.again(store, first), choices={"swap": True}))
    assert [dataset.id for dataset in store.datasets.all()] == [second.id]
    run_id = store.runs.add(second.id, mfcore.Config(), mfcore.Split())
    titled = replace(Request.again(store, second), choices={})
    third = loaded(store, titled.with_sources({"items": uploaded(store, "t.csv", TITLES)}))
    assert store.runs.get(run_id).dataset_id == second.id
    assert store.datasets.ratings(second.id).users.ids.tolist() == ["1", "2"]
    store.datasets.remove(second.id)
    fourth = loaded(store, Request.again(store, third))
    assert store.datasets.ratings(fourth.id).titles.tolist() == ["Up", "Heat"]


def test_a_failed_reading_changes_nothing_and_says_how_far_it_got(store):
    first = loaded(store, upload(store))
    outcome = load(store, replace(Request.again(store, first), choices={"min_ratings": 9}))
    assert "No ratings were found" in outcome.problem
    assert outcome.understood["settled"]["rating_column"] == 2
    assert "is empty" in load(store, upload(store, b"")).problem
    assert "too little overlap" in load(store, upload(store, b"a,x,5\nb,y,3\n")).problem
    assert store.datasets.all() == [first]


def test_a_question_carries_its_answers(store):
    text = with_values([0] * 30 + list(range(1, 11))).replace(" / ", "\n")
    request = upload(store, text.encode())
    outcome = load(store, request)
    choices = {outcome.keyword: outcome.answers["0 means not rated"]}
    assert loaded(store, replace(request, choices=choices)).rating_count == 10


def test_a_folders_file_brings_its_companions_and_can_be_read_again_in_python(store, tmp_path):
    folder = tmp_path / "data"
    (folder / ".git").mkdir(parents=True)
    files = {"u1.base": RATINGS, "u1.test": b"8,3,2\n9,1,4\n", "a.item": TITLES, "README": b"Hello"}
    for name, content in (files | {".git/config": b""}).items():
        (folder / name).write_bytes(content)
    assert list_files(folder) == ["u1.base", "u1.test", "a.item"]
    source = Source("u1.base", str(folder / "u1.base"), is_copy=False)
    dataset = loaded(store, Request("u1", {"ratings": source}, {"scale": (0, 5)}))
    assert dataset.origin["side_files"] == ["test", "items"]
    again = mfcore.read_ratings(folder / dataset.origin["file"], **dataset.origin["keywords"])
    assert again.frame.equals(store.datasets.ratings(dataset.id).frame)
    assert again.scale == dataset.scale == (0, 5)
    without = loaded(store, Request.again(store, dataset).with_sources({"test": None}))
    assert without.origin["side_files"] == ["items"]
    store.datasets.remove(without.id)
    assert (folder / "u1.base").read_bytes() == RATINGS


def test_only_small_plain_text_is_loaded_on_the_spot(store):
    assert upload(store).is_quick
    for content in (gzip.compress(RATINGS), as_zip({"a.csv": RATINGS}), RATINGS * 300_000):
        assert not upload(store, content).is_quick


def test_a_stop_leaves_nothing_listed(store):
    def step(share, text):
        if share > 0:
            raise StoppedError

    with pytest.raises(StoppedError):
        load(store, upload(store), step)
    assert store.datasets.all() == []


_KILLED_WHILE_SAVING = """
import json, os, signal, sys
from pathlib import Path
from mfcore.jobs.loading import Request, load
from mfcore.store import datasets, home
datasets.write_table = lambda *_: os.kill(os.getpid(), signal.SIGTERM)
load(home.Store(Path(sys.argv[1])), Request(**json.loads(sys.argv[2])))
"""


def test_a_kill_while_saving_leaves_nothing_listed_and_is_swept_away(store):
    arguments = [_KILLED_WHILE_SAVING, store.home, json.dumps(asdict(upload(store)))]
    killed = subprocess.run(
        [sys.executable, "-c", *arguments], cwd=Path(mfcore.__file__).parents[1]
    )
    assert abs(killed.returncode) == signal.SIGTERM
    assert store.datasets.all() == []
    assert list(store.home.rglob("ratings.npz"))
    store.sweep()
    assert not list(store.home.rglob("ratings.npz"))


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The folder of a local server that is asked in place of the MovieLens site."""
    (folder := tmp_path / "site").mkdir()
    with serving(folder) as address:
        monkeypatch.setenv(movielens.MIRROR_VARIABLE, address)
        yield folder


def test_a_download_with_the_pinned_checksum_is_loaded(store, site, monkeypatch):
    content = as_zip(
        {"ml/u.data": RATINGS, "ml/u.item": TITLES, "ml/x.png": secrets.token_bytes(2**18)}
    )
    (site / "ml-100k.zip").write_bytes(content)
    edition = movielens.Edition("Made up", hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(movielens.EDITIONS, "ml-100k", edition)
    steps = []
    outcome = load(store, Request.download(store, "ml-100k"), lambda *step: steps.append(step))
    assert store.datasets.ratings(outcome.dataset_id).titles.tolist() == ["Up", "Heat"]
    shares = [share for share, text in steps if text == "Downloading Made up"]
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1


@pytest.mark.parametrize(("name", "cause"), [("ml-1m", "wrong checksum"), ("ml-25m", "error 404")])
def test_a_failed_download_says_why_and_offers_the_upload(store, site, name, cause):
    (site / "ml-1m.zip").write_bytes(as_zip({"ratings.dat": RATINGS}))
    with pytest.raises(mfcore.UserError, match=f"{cause}.*upload the zip"):
        load(store, Request.download(store, name))
    assert store.datasets.all() == []
    assert not any(store.scratch.iterdir())
