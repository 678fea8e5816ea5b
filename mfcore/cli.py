"""The `mf-studio` command."""

import argparse
import gc
import os
from contextlib import suppress
from pathlib import Path

import click

from mfcore.errors import UserError


def main() -> None:
    parser = argparse.ArgumentParser(prog="mf-studio", description="Open the MF Studio dashboard.")
    parser.add_argument("--port", type=int, help="default: 8501, or the next free one")
    parser.add_argument("--no-browser", action="store_true", help="don't open a browser tab")
    parser.add_argument(
        "--share",
        nargs="?",
        const="0.0.0.0",
        metavar="ADDRESS",
        help="serve the network, or only ADDRESS, behind two secret links",
    )
    commands = parser.add_subparsers(dest="command")
    service = commands.add_parser("serve", help="answer for a saved model, in JSON")
    service.add_argument("file", help="a .mfmodel file")
    service.add_argument("--host", default="127.0.0.1", help="any other than this needs a token")
    service.add_argument("--port", type=int, default=8600, help="default: %(default)s")
    arguments = parser.parse_args()
    (_serve if arguments.command else _open_dashboard)(arguments)


def _serve(arguments: argparse.Namespace) -> None:
    from mfcore.service.server import serve  # noqa: PLC0415 - the dashboard does without

    try:
        with suppress(KeyboardInterrupt):
            serve(arguments.file, arguments.host, arguments.port)
    except UserError as error:
        raise SystemExit(str(error)) from None


def _open_dashboard(arguments: argparse.Namespace) -> None:
    gc.disable()  # until the server is up: collecting while libraries load slows the start
    from streamlit.web import cli as streamlit_cli  # noqa: PLC0415

    from mfcore.ui.access import SHARE_VARIABLE  # noqa: PLC0415

    flags = [f"--server.port={arguments.port}"] if arguments.port is not None else []
    flags += ["--server.headless=true"] if arguments.no_browser else []
    flags += [f"--server.address={arguments.share or '127.0.0.1'}"]
    if arguments.share:
        os.environ[SHARE_VARIABLE] = "1"
    with suppress(click.Abort):  # Ctrl-C is the normal way to end
        streamlit_cli.main(["run", str(_app_script()), *flags], standalone_mode=False)


def _app_script() -> Path:
    """A wheel carries the app and its settings; an editable install uses the checkout's."""
    package = Path(__file__).parent
    packaged = package / "site" / "app.py"
    return packaged if packaged.exists() else package.parent / "app.py"


if __name__ == "__main__":
    main()
