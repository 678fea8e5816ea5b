"""A stand-in for the MovieLens site, on loopback."""

import ssl
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class Handler(SimpleHTTPRequestHandler):
    """Under /moved a file is redirected to, and under /cut-off it breaks off."""

    is_cut = False

    def do_GET(self):
        if self.path.startswith("/moved/"):
            self.send_response(302)
            self.send_header("Location", self.path.removeprefix("/moved"))
            self.end_headers()
        else:
            self.is_cut = self.path.startswith("/cut-off/")
            self.path = self.path.removeprefix("/cut-off")
            super().do_GET()

    def copyfile(self, source, outputfile):
        outputfile.write(source.read(100_000 if self.is_cut else -1))


@contextmanager
def serving(folder, certificate=None):
    """Yields the address at which the folder's files are. A trustme certificate turns TLS on."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        if certificate:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            certificate.configure_cert(context)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
