"""The two other ways to start: from a wheel, and with `streamlit run`."""

import subprocess
import sys

from playwright.sync_api import expect

from tests.browser.driver import ROOT, button, visit

THEME_BLUE = "rgb(11, 99, 184)"


def test_the_wheel_serves_the_same_app_outside_the_checkout(page, serve, tmp_path):
    site = tmp_path / "site"
    uv = [sys.executable, "-m", "uv", "--offline"]
    subprocess.run(
        [*uv, "build", "--wheel", "--no-build-isolation", "-o", tmp_path, ROOT], check=True
    )
    install = ["pip", "install", "--no-deps", "--target", site]
    subprocess.run([*uv, *install, *tmp_path.glob("*.whl")], check=True)

    server = serve(
        command=[site / "bin" / "mf-studio"], cwd=tmp_path, env={"PYTHONPATH": str(site)}
    )
    visit(page, f"{server.url}/?method=sgd")

    expect(button(page, "Train")).to_have_css("background-color", THEME_BLUE)
    button(page, "Train").click()
    expect(page.get_by_text("test ratings")).to_be_visible()
    assert all(str(site) in worker.environ()["PYTHONPATH"] for worker in server.workers())


def test_streamlit_run_serves_it_too(page, serve):
    server = serve(command=[sys.executable, "-m", "streamlit", "run", "app.py"])
    visit(page, f"{server.url}/predictions")

    expect(page.get_by_text("There is no model for this data yet")).to_be_visible()
    assert "token" not in server.output
