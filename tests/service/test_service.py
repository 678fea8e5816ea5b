import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests

import mfcore
from mfcore.data.demo_shop import generate_shop
from mfcore.service import server
from mfcore.service.questions import Recommend
from tests.service.serving import serving


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path, model = tmp_path_factory.mktemp("served") / "shop.mfmodel", mfcore.fit(generate_shop())
    model.save(path)
    return path, model


@pytest.fixture(scope="module")
def service(saved):
    with serving(saved[0]) as running:
        yield running


def ask(service, path, **options):
    return requests.request(
        "POST" if options.keys() & {"json", "data"} else "GET", service[0] + path, **options
    )


@pytest.mark.parametrize(
    ("path", "body", "call"),
    [
        ("/recommend?user=C1007&n=5&reasons=true", None, lambda m: m.recommend("C1007", 5)),
        (
            "/recommend?user=C1007&repeats=false&exclude=P101",
            None,
            lambda m: m.recommend("C1007", repeats=False, exclude=["P101"]),
        ),
        ("/recommend?basket=P101&basket=P150", None, lambda m: m.recommend({"P101": 1, "P150": 1})),
        (
            "/recommend",
            {"basket": {"P101": 3}, "only": ["P102", "P190"]},
            lambda m: m.recommend({"P101": 3}, only=["P102", "P190"]),
        ),
        ("/similar?item=P101&n=3", None, lambda m: m.similar("P101", 3)),
    ],
)
def test_it_answers_as_the_model_does(service, saved, path, body, call):
    items = ask(service, path, **{"json": body} if body else {}).json()["items"]

    assert items
    assert items == call(saved[1])[list(items[0])].to_dict("records")


def test_it_predicts_and_is_healthy_without_tensorflow(service, saved):
    items = ask(service, "/predict?user=C1007&item=P101&item=P102").json()["items"]
    loaded = " ".join(each.path for each in psutil.Process(service[1].pid).memory_maps())

    assert [each["predicted"] for each in items] == saved[1].predict(
        "C1007", ["P101", "P102"]
    ).tolist()
    assert ask(service, "/health").json() == {"status": "ok"}
    assert "numpy" in loaded
    assert "tensorflow" not in loaded


def test_an_unknown_user_gets_popular_items_and_unknown_ids_are_named(service):
    stranger = ask(service, "/recommend?user=nobody").json()
    newcomer = ask(service, "/recommend?basket=P101&basket=odd&exclude=gone").json()

    assert (len(stranger["items"]), stranger["personal"]) == (10, False)
    assert "popular" in stranger["note"]
    assert (newcomer["personal"], newcomer["unknown"]) == (True, ["odd", "gone"])


@pytest.mark.parametrize(
    ("path", "options", "status", "cause"),
    [
        ("/recommend", {}, 400, "either user"),
        ("/recommend?user=1&n=0", {}, 400, "$.n"),
        ("/recommend?user=1&n=many", {}, 400, "$.n"),
        ("/recommend?user=1&n=101", {}, 400, "100"),
        ("/recommend?user=1&user=2", {}, 400, "$.user"),
        ("/recommend?usr=1", {}, 400, "usr"),
        ("/recommend?user=1&order=best", {}, 400, "order"),
        ("/recommend?user=1&genres=Opera", {}, 400, "opera"),
        ("/recommend?basket=odd", {}, 404, "odd"),
        ("/recommend", {"json": {"basket": {"P101": -1}}}, 400, "0 or more"),
        ("/recommend", {"json": {"basket": {"P101": 1e300}}}, 400, "P101"),
        ("/recommend", {"data": b"{"}, 400, "JSON"),
        ("/recommend", {"data": b'{"user": "\xff"}'}, 400, "JSON"),
        ("/recommend", {"data": b" " * (2**20 + 1)}, 413, "bytes"),
        ("/recommend?user=" + "x" * 9000, {}, 414, "POST"),
        ("/similar?item=odd", {}, 404, "no item “odd”"),
        ("/predict?user=odd&item=P101", {}, 404, "no user “odd”"),
        ("/lists", {}, 404, "/recommend"),
        ("/recommend?user=1", {"headers": {"Host": "shop.example"}}, 403, "localhost"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_gets_a_4xx_that_names_the_cause(service, path, options, status, cause):
    answer = ask(service, path, **options)

    assert answer.status_code == status
    assert cause in answer.json()["error"]


def test_beyond_loopback_it_makes_a_token_and_asks_for_it(saved, monkeypatch, capsys):
    made = []
    monkeypatch.setattr(server, "is_loopback", lambda host: False)
    monkeypatch.setattr(server, "application", lambda model, token: made.append(token))
    monkeypatch.setattr(server.uvicorn.Server, "run", lambda self, sockets: sockets[0].close())
    monkeypatch.setattr(server.gc, "freeze", lambda: None)
    server.serve(saved[0], "127.0.0.1", 0)
    assert len(made[0]) >= 32
    assert f"Bearer {made[0]}" in capsys.readouterr().out

    with serving(saved[0], MF_STUDIO_TOKEN=made[0]) as service:
        statuses = [
            ask(service, "/similar?item=P101", headers={"Authorization": each}).status_code
            for each in ("", "Bearer wröng", f"Bearer {made[0]}")
        ]
        assert statuses == [401, 401, 200]
        assert ask(service, "/health").ok


def test_a_missing_file_or_a_busy_port_gets_one_sentence(service, saved):
    port = service[0].rpartition(":")[2]
    for arguments, cause in (
        (["gone.mfmodel"], "Check the path"),
        ([saved[0], "--port", port], "--port"),
    ):
        ended = subprocess.run(
            [sys.executable, "-m", "mfcore.cli", "serve", *arguments],
            capture_output=True,
            text=True,
        )

        assert (ended.returncode, ended.stderr.count("\n")) == (1, 1)
        assert cause in ended.stderr


def test_lists_asked_for_at_once_are_each_one_s_own(service, saved):
    asked = [Recommend(f"C{1001 + at}", n=3 + at % 2) for at in range(80)]

    with ThreadPoolExecutor(16) as threads:
        answers = threads.map(
            lambda each: ask(service, f"/recommend?user={each.user}&n={each.n}").json(), asked
        )

    assert [*answers] == [each.answer(saved[1]) for each in asked]
