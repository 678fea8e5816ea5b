"""Starting and ending the server's helper processes. Each ends when its input closes."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

import mfcore

type Process = subprocess.Popen[bytes]
GRACE_SECONDS = 3.0
WARMS_UP = os.environ.get("MF_STUDIO_WARM_UP") != "0"


def spawn(module: str, *arguments: str, niceness: int = 10) -> Process:
    """A fresh interpreter: Streamlit replaces `__main__`, and TensorFlow can't be forked."""
    search_path = [str(Path(mfcore.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, search_path))},
        # Ctrl-C is for the server, which then lets the workers save. Not a new session:
        # Linux shares the cores evenly between sessions, whatever their priority.
        process_group=0 if os.name == "posix" else None,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    with suppress(psutil.Error):  # pages come first
        psutil.Process(process.pid).nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", niceness))
    return process


def dismiss(process: Process) -> None:
    assert process.stdin is not None
    process.stdin.close()
    try:
        process.wait(GRACE_SECONDS + 1)
    except subprocess.TimeoutExpired:
        process.kill()
