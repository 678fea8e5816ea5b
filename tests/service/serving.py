"""A real `mf-studio serve` on a free loopback port."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(path, python=(sys.executable,), **env):
    """Yields its address and its process."""
    command = [*python, "-m", "mfcore.cli", "serve", str(path), "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | env, process_group=0
    ) as process:
        try:
            yield re.search(r"http://[\d.]+:\d+", process.stdout.readline())[0], process
        finally:
            os.killpg(process.pid, signal.SIGTERM)  # the command may only launch the real one
