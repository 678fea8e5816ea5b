import gzip
import json
import os
import secrets
import signal
import subprocess
import sys
import unicodedata
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest

import mfcore
from mfcore.jobs.context import StoppedError
from mfcore.jobs.derived import Derived, Need
from mfcore.jobs.loading import load
from mfcore.jobs.requests import Request
from mfcore.jobs.training import train
from mfcore.reading.folder import list_files
from mfcore.records import decode, encode
from mfcore.store.datasets import Source
from mfcore.store.home import Store
from mfcore.workspace.costs import is_quick
from tests.browser.driver import add_finished_run, job_context
from tests.reading.samples import as_zip, triples, with_values
from tests.samples import small_ratings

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
    through_json = decode(encode(request), Request)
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
    run_id = store.runs.add(second.id, mfcore.Config(method="sgd"), mfcore.Split())
    titled = replace(Request.again(store, second), choices={})
    third = loaded(store, titled.with_side_files({"items": uploaded(store, "t.csv", TITLES)}))
    assert store.runs.get(run_id).dataset_id == second.id
    assert store.datasets.ratings(second.id).users.ids.tolist() == ["1", "2"]
    store.datasets.remove(second.id)
    fourth = loaded(store, Request.again(store, third))
    assert store.datasets.ratings(fourth.id).titles.tolist() == ["Up", "Heat"]


def test_a_failed_reading_changes_nothing_and_says_how_far_it_got(store):
    first = loaded(store, upload(store))
    outcome = load(store, replace(Request.again(store, first), choices={"min_ratings": 9}))
    assert "No ratings were found" in outcome.problem
    assert outcome.understood.settled["rating_column"] == 2
    assert "is empty" in load(store, upload(store, b"")).problem
    assert "too little overlap" in load(store, upload(store, b"a,x,5\nb,y,3\n")).problem
    assert store.datasets.all() == [first]


def test_a_question_carries_its_answers(store):
    text = with_values([0] * 30 + list(range(1, 11))).replace(" / ", "\n")
    request = upload(store, text.encode())
    outcome = load(store, request)
    assert list(outcome.questions["not_rated"].answers.values()) == [0, None]
    assert store.datasets.all() == []
    assert loaded(store, confirming(request, outcome)).rating_count == 10


def confirming(request, outcome):
    return replace(request, choices=outcome.guesses | {"confirmed": True})


def test_a_confirmation_is_remembered_for_the_same_columns_unless_more_is_left_out(store):
    def orders(guests):
        rows = "".join(f"{'' if n < guests else n % 5},i{n % 7},{n % 3}\n" for n in range(40))
        return upload(store, f"who,what,shelf\n{rows}".encode())

    request = replace(orders(0), choices={"item_column": 1, "rating_column": False})
    assert load(store, request).understood.result == "5 users chose 7 items 40 times."
    loaded(store, replace(request, choices=request.choices | {"confirmed": True}))

    assert loaded(store, orders(1)).event_count == 39
    assert load(store, orders(20)).dataset_id is None


@pytest.mark.parametrize("method", ["sgd", "bayes"])
def test_titles_need_no_retraining(store, method):
    first = loaded(store, upload(store, small_ratings().frame.to_csv(index=False).encode()))
    run = store.runs.get(add_finished_run(store, first.id, mfcore.Config(method=method, epochs=3)))
    derived, titles = Derived(store), "".join(f"{n},Film {n},G{n % 3}\n" for n in range(1, 70))
    before = derived.model(run).recommend("1")

    titled = loaded(store, adding(store, first, "items", f"id,title,genres\n{titles}".encode()))

    assert [titled.id] == [each.id for each in store.datasets.all()] == [first.id]
    assert (
        derived.model(run).recommend("1")["title"].tolist() == ("Film " + before["item"]).tolist()
    )
    store.runs.assign(run.id, None, replace(run.config, epochs=5))
    train(job_context(store), run.id, Need.LISTS)
    assert store.runs.get(run.id).epochs_done == 5


def test_a_folders_file_brings_its_companions_and_can_be_read_again_in_python(store, tmp_path):
    folder = tmp_path / "data"
    (folder / ".git").mkdir(parents=True)
    files = {"u1.base": RATINGS, "u1.test": b"8,3,2\n9,1,4\n", "a.item": TITLES, "README": b"Hello"}
    for name, content in (files | {".git/config": b""}).items():
        (folder / name).write_bytes(content)
    assert list_files(folder) == ["u1.base", "u1.test", "a.item"]
    source = Source("u1.base", str(folder / "u1.base"), is_copy=False)
    dataset = loaded(store, Request("u1", {"ratings": source}, {"scale": (0, 5)}))
    assert dataset.origin.side_files == ["test", "items"]
    with chdir(folder):
        again = mfcore.read_ratings(dataset.origin.file, **dataset.origin.keywords)
    assert again.frame.equals(store.datasets.ratings(dataset.id).frame)
    assert again.scale == dataset.scale == (0, 5)
    without = loaded(store, Request.again(store, dataset).with_side_files({"test": None}))
    assert without.origin.side_files == ["items"]
    store.datasets.remove(without.id)
    assert (folder / "u1.base").read_bytes() == RATINGS


@pytest.fixture
def in_folder(store, tmp_path):
    """A data set that was loaded from the data folder, with its titles beside it."""
    (tmp_path / "u.data").write_bytes(RATINGS)
    (tmp_path / "u.item").write_bytes(TITLES + b"2,Twice\n99,Unrated\n")
    source = Source("u.data", str(tmp_path / "u.data"), is_copy=False)
    return loaded(store, Request("u.data", {"ratings": source}))


def adding(store, dataset, role, content):
    source = content and uploaded(store, f"{role}.csv", content)
    return Request.again(store, dataset).with_side_files({role: source})


@pytest.mark.parametrize("change", ["titles", "users", "test file", "choice"])
def test_what_becomes_of_the_folder_s_files_changes_nothing(store, in_folder, tmp_path, change):
    before = triples(store.datasets.ratings(in_folder.id))
    (tmp_path / "u.data").write_bytes(b"1,1,1\n1,2,2\n")
    (tmp_path / "u.item").unlink()
    request = {
        "titles": adding(store, in_folder, "items", TITLES),
        "users": adding(store, in_folder, "users", b"id,age\n7,30\n8,40\n"),
        "test file": adding(store, in_folder, "test", b"9,1,4\n8,2,1\n"),
        "choice": replace(Request.again(store, in_folder), choices={"scale": [0, 5]}),
    }[change]

    ratings = store.datasets.ratings(loaded(store, request).id)

    assert set(before) <= set(triples(ratings))
    assert ratings.titles[:2].tolist() == ["Up", "Heat"]


def test_titles_join_the_stored_ratings_where_no_copy_of_the_file_was_kept(store, tmp_path):
    first = loaded(store, upload(store))
    (tmp_path / "mine.csv").write_bytes(b"1,1,1\n1,2,2\n")
    own_file = json.dumps(["mine.csv", str(tmp_path / "mine.csv"), False])
    store.database.execute(
        "UPDATE datasets SET details = json_set(details, '$.origin.sources.ratings', json(?))",
        own_file,
    )

    titled = loaded(store, adding(store, store.datasets.get(first.id), "items", TITLES))
    read_anew = loaded(store, Request.again(store, titled))

    assert [each.rating_count for each in store.datasets.all()] == [2, 4]
    assert (titled.name, read_anew.name) == ("mine.csv", "mine.csv (2)")


def test_other_titles_leave_no_trace_of_the_old_which_stay_in_their_data_set(store, in_folder):
    other = loaded(store, adding(store, in_folder, "items", b"id,title\n1,Mug\n2,Teapot\n"))

    assert store.datasets.ratings(other.id).titles.tolist() == ["Mug", "Teapot"]
    assert [note for note in other.notes if "Titles" in note] == [
        "Titles file: Matched 2 of the 2 items (100%)."
    ]
    assert (in_folder.origin.skipped_count, other.origin.skipped_count) == (2, 1)
    assert store.datasets.ratings(in_folder.id).titles.tolist() == ["Up", "Heat", "Unrated"]


@pytest.mark.parametrize(
    ("role", "content"), [("items", b"id,title\n1,Mug\n"), ("users", b"id,age\n1,30\n")]
)
def test_a_list_that_few_ids_match_is_asked_about(store, role, content):
    rows = "".join(f"{user},{item},3\n" for user in range(1, 6) for item in range(1, 6))
    first = loaded(store, upload(store, f"user,item,rating\n{rows}".encode()))
    request = adding(store, first, role, content)

    outcome = load(store, request)

    assert f"only 1 of the 5 {role}" in outcome.problem
    assert store.datasets.all() == [first]
    insisting = request.answered(outcome.keyword, outcome.answers["Use it anyway"])
    assert loaded(store, insisting).origin.side_files == [role]


def test_a_zip_s_titles_stay_or_the_new_choice_is_refused(store):
    first = loaded(store, upload(store, as_zip({"u.data": RATINGS, "u.item": TITLES}), "a.zip"))

    swapped = load(store, replace(Request.again(store, first), choices={"swap": True}))
    rescaled = loaded(store, replace(Request.again(store, first), choices={"scale": [0, 5]}))

    assert "The titles file can't be used" in swapped.problem
    assert rescaled.origin.side_files == ["items"]
    assert rescaled.origin.replaces == [first.id]


@pytest.mark.parametrize(
    "spelled",
    [
        lambda name: unicodedata.normalize("NFD", name).encode(),
        lambda name: name.encode("cp949"),
    ],
    ids=["macOS", "Korean Windows"],
)
@pytest.mark.parametrize("place", ["zip", "folder"])
def test_korean_file_names_are_understood(tmp_path, spelled, place):
    files = {spelled("평점.csv"): RATINGS, spelled("영화.csv"): TITLES + b"9,x\n" * 20}
    if place == "zip":  # zipfile would mark such names as UTF-8, so they are put in afterwards
        stand_ins = {name: bytes([65 + at]) * len(name) for at, name in enumerate(files)}
        content = as_zip({stand_ins[name].decode(): files[name] for name in files})
        for name, stand_in in stand_ins.items():
            content = content.replace(stand_in, name)
        (source := tmp_path / "a.zip").write_bytes(content)
    else:
        for name, content in files.items():
            (tmp_path / os.fsdecode(name)).write_bytes(content)
        source = tmp_path / os.fsdecode(spelled("평점.csv"))

    ratings = mfcore.read_ratings(source, beside=True)

    assert ratings.titles[:2].tolist() == ["Up", "Heat"]
    assert place == "folder" or "from 평점.csv" in ratings.notes[0]


def test_only_small_plain_text_is_loaded_on_the_spot(store):
    assert is_quick(upload(store))
    for content in (gzip.compress(RATINGS), as_zip({"a.csv": RATINGS}), RATINGS * 300_000):
        assert not is_quick(upload(store, content))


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
from mfcore.records import decode
from mfcore.store import datasets, home
datasets.write_table = lambda *_: os.kill(os.getpid(), signal.SIGTERM)
load(home.Store(Path(sys.argv[1])), decode(sys.argv[2], Request))
"""


def test_a_kill_while_saving_leaves_nothing_listed_and_is_swept_away(store):
    arguments = [_KILLED_WHILE_SAVING, store.home, encode(upload(store))]
    killed = subprocess.run(
        [sys.executable, "-c", *arguments], cwd=Path(mfcore.__file__).parents[1]
    )
    assert abs(killed.returncode) == signal.SIGTERM
    assert store.datasets.all() == []
    assert list(store.home.rglob("ratings.npz"))
    store.sweep()
    assert not list(store.home.rglob("ratings.npz"))
