"""The manual's nginx settings, on loopback, with a certificate made for the test."""

import os
import re
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.driver import (
    ROOT,
    button,
    free_port,
    go_to,
    listens,
    new_page,
    visit,
    wait_until,
)
from tests.browser.uploading import upload
from tests.samples import small_ratings

pytestmark = pytest.mark.skipif(
    not shutil.which("nginx") and not os.environ.get("CI"), reason="nginx is not installed"
)


@pytest.fixture
def proxied(serve, tmp_path):
    server, port = serve("--share", "127.0.0.1"), free_port()
    keys = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout studio.key"
    subprocess.run([*keys.split(), "-out", "studio.pem"], cwd=tmp_path, check=True)
    site = re.search(r"```nginx(.*?)```", (ROOT / "docs/sharing.md").read_text(), re.DOTALL)[1]
    ours = {"443": f"127.0.0.1:{port}", "8501": str(server.port), "/etc/ssl": str(tmp_path)}
    site = re.sub("|".join(ours), lambda found: ours[found[0]], site)
    folders = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (tmp_path / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ {folders} {site} }}"
    )
    with subprocess.Popen(["nginx", "-p", tmp_path, "-e", "log", "-c", "nginx.conf"]) as nginx:
        wait_until(lambda: listens(port) or nginx.poll() is not None)
        yield server.secret_link("Full use").replace(server.url, f"https://127.0.0.1:{port}")
        nginx.terminate()


def test_upload_training_and_download_work_through_the_proxy(browser, proxied, tmp_path):
    small_ratings().frame.to_csv(tmp_path / "films.csv", index=False)
    page = new_page(browser, ignore_https_errors=True)
    assert page.goto(proxied.partition("?")[0]).status == 403

    visit(page, f"{proxied}&method=sgd")
    go_to(page, "Data")
    upload(page, tmp_path / "films.csv")
    go_to(page, "Train")
    button(page, "Train").click()
    expect(page.get_by_role("button", name="Continue for")).to_be_visible()
    go_to(page, "Take it away")
    button(page, "Make the report").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the report").click()

    assert "films.csv" in download.value.path().read_text()
    page.context.close()
