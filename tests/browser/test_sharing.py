"""Who gets in. Every server here listens on loopback only."""

import http.client

import psutil
import pytest
from playwright.sync_api import expect

from mfcore.store.home import Store
from tests.browser.driver import (
    PAGES,
    Server,
    add_finished_run,
    button,
    choose,
    go_to,
    new_page,
    visit,
)
from tests.samples import small_ratings

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}
DOORS = [
    ("GET", "/", {}),
    ("GET", "/predictions", {}),
    ("GET", "/_stcore/stream", WEBSOCKET),
    ("PUT", "/_stcore/upload_file/a/b", {}),
    ("GET", "/media/file.csv", {}),
    ("GET", "/exports/00.csv/picks.csv", {}),
]


def ask(server, method, path, headers):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request(method, path, headers=headers)
    response = connection.getresponse()
    connection.close()
    return response


def cookie(server, role):
    response = ask(server, "GET", server.secret_link(role).removeprefix(server.url), {})
    return {"Cookie": response.headers["Set-Cookie"].split(";")[0]}


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("local") / "home") as server:
        yield server


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("shared") / "home")
    add_finished_run(store, store.datasets.add(small_ratings(), "Films").id)
    with Server(store.home, "--share", "127.0.0.1") as server:
        yield server


def test_by_default_only_loopback_is_served_with_no_sign_in(local):
    sockets = psutil.Process(local.process.pid).net_connections()

    assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    assert ask(local, *DOORS[0]).status == 200
    assert ask(local, *DOORS[2]).status == 101


@pytest.mark.parametrize(("method", "path", "headers"), DOORS)
@pytest.mark.parametrize(
    "foreign",
    [{"Host": "example.org"}, {"Origin": "http://example.org"}, {"Origin": "null"}, {"Host": "["}],
)
def test_a_foreign_host_or_origin_is_refused(local, method, path, headers, foreign):
    assert ask(local, method, path, headers | foreign).status == 403


@pytest.mark.parametrize(("method", "path", "headers"), DOORS)
def test_without_a_secret_nothing_is_served(shared, method, path, headers):
    name = cookie(shared, "Viewers")["Cookie"].split("=")[0]

    assert ask(shared, method, path, headers).status == 403
    assert ask(shared, method, f"{path}?token=guess", headers).status == 403
    assert ask(shared, method, path, headers | {"Cookie": f"{name}=guess"}).status == 403


def test_streamlit_run_beyond_loopback_needs_a_secret_too():
    from streamlit import config

    from mfcore.ui.access import is_shared

    try:
        for address, expected in [("127.0.0.1", False), ("::1", False), ("0.0.0.0", True)]:
            config.set_option("server.address", address)
            assert is_shared() is expected
        config.set_option("server.address", None)
        assert is_shared()
    finally:
        config.get_config_options(force_reparse=True)


def test_behind_a_tls_proxy_the_cookie_is_secure_and_the_socket_opens(shared):
    proxied = {"Host": "studio.example.org", "X-Forwarded-Proto": "https"}
    link = shared.secret_link("Full use").removeprefix(shared.url)
    origin = {"Origin": "https://studio.example.org"}

    assert "Secure" in ask(shared, "GET", link, proxied).headers["Set-Cookie"]
    headers = WEBSOCKET | proxied | origin | cookie(shared, "Full use")
    assert ask(shared, "GET", "/_stcore/stream", headers).status == 101


def test_a_viewer_can_browse_but_not_change_or_take_anything(page, shared):
    visit(page, shared.secret_link("Viewers"))
    assert "token" not in page.url
    expect(page.get_by_text("Typically off by")).to_be_visible()
    expect(button(page, "Train")).to_be_disabled()

    for title in PAGES.values():
        go_to(page, title)
        expect(page.locator("input[type=file]")).to_have_count(0)
        expect(page.get_by_test_id("stDownloadButton")).to_have_count(0)
        for verb in ("Delete", "Rename", "Retrain", "Continue for", "Find good settings"):
            expect(page.get_by_role("button", name=verb, disabled=False)).to_have_count(0)
    for method, path, _ in DOORS[3:]:
        assert ask(shared, method, path, cookie(shared, "Viewers")).status == 403


def test_a_viewer_gets_all_that_a_page_asks_for_and_nothing_unlisted(page, shared):
    refused = []
    page.on("response", lambda got: got.status == 403 and refused.append(got.url))
    visit(page, shared.secret_link("Viewers"))
    for title in ("Explore", "How it works"):
        go_to(page, title)

    assert page.evaluate(
        "document.fonts.load('1em \"Material Symbols Rounded\"').then(f => f.length)"
    )
    assert refused == []
    for path in ("/_stcore/metrics", "/static/../media/a.csv", "/app/static/a", "/auth/login"):
        assert ask(shared, "GET", path, cookie(shared, "Viewers")).status == 403


def test_the_viewers_link_does_not_demote_the_owner(page, shared):
    for role in ("Viewers", "Full use", "Viewers"):
        visit(page, shared.secret_link(role))

    expect(button(page, "Train")).to_be_enabled()


def test_the_health_check_needs_no_secret(local, shared):
    assert [ask(each, "GET", "/_stcore/health", {}).status for each in (local, shared)] == [200] * 2


def test_all_works_under_a_base_path(browser, page, serve, store):
    add_finished_run(store, store.datasets.add(small_ratings(), "Films").id)
    server = serve("--share", "127.0.0.1", env={"STREAMLIT_SERVER_BASE_URL_PATH": "tools/studio"})
    viewer = new_page(browser)
    visit(viewer, server.secret_link("Viewers"))
    go_to(viewer, "Predictions")
    viewer.reload()
    expect(viewer.get_by_text("that it never saw")).to_be_visible()

    visit(page, server.secret_link("Full use"))
    go_to(page, "Take it away")
    button(page, "Make the report").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()

    assert "Films" in download.value.path().read_text()
    assert "/tools/studio/exports/" in download.value.url
    assert viewer.request.get(download.value.url).status == 403
    assert ask(server, "GET", "/tools/studio/_stcore/health", {}).status == 200
    viewer.context.close()


def test_the_full_link_can_download_and_visitors_do_not_mix(browser, page, shared):
    other = new_page(browser)
    for visitor, role, user in ((page, "Full use", "3"), (other, "Viewers", "4")):
        visit(visitor, shared.secret_link(role))
        go_to(visitor, "Predictions")
        choose(visitor, "User", user)
        expect(visitor.get_by_text(f"User {user} rated")).to_be_visible()

    page.get_by_role("tab", name="What they rated").click()
    expect(page.get_by_text("flatter the model")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("tabpanel").get_by_role("button", name="Download as CSV").click()

    assert download.value.path().read_text().splitlines()[1].startswith('"3",')
    other.context.close()
