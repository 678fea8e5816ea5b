"""Starting, watching and ending the server's helper processes. Each ends when its input closes."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import psutil

import mfcore

type Process = subprocess.Popen[bytes]
GRACE_SECONDS = 3.0
WARMS_UP = os.environ.get("MF_STUDIO_WARM_UP") != "0"


def spawn(module: str, *arguments: str, niceness: int = 10) -> Process:
    """A fresh interpreter: Streamlit replaces `__main__`, and TensorFlow can't be forked.

    Pages come first, so it has a low priority. Ctrl-C is for the server, which then lets the
    workers save, so it has a process group of its own.
    """
    search_path = [str(Path(mfcore.__file__).parents[1]), os.environ.get("PYTHONPATH", "")]
    command = [sys.executable, "-P", "-m", module, *arguments]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, search_path))}
    pipe = subprocess.PIPE
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.BELOW_NORMAL_PRIORITY_CLASS
        return subprocess.Popen(
            command, 0, stdin=pipe, stdout=pipe, env=environment, creationflags=flags
        )
    # Not a new session: Linux shares the cores evenly between sessions, whatever their priority.
    process = subprocess.Popen(
        command, 0, stdin=pipe, stdout=pipe, env=environment, process_group=0
    )
    with suppress(psutil.Error):
        psutil.Process(process.pid).nice(niceness)
    return process


def server_pipes() -> tuple[BinaryIO, BinaryIO]:
    """In a helper: from and to its server, moved off the standard streams.

    On Windows, a thread that waits on the standard input stalls all loading of DLLs. And a
    library's print must not pass for an answer.
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return pipes


def cpu_seconds(process: Process) -> float:
    """With its children's: in a Windows environment, `python` only launches the real one."""
    seconds = 0.0
    with suppress(psutil.Error):
        parent = psutil.Process(process.pid)
        for each in (parent, *parent.children(recursive=True)):
            seconds += sum(each.cpu_times()[:2])
    return seconds


def dismiss(process: Process) -> None:
    assert process.stdin is not None
    process.stdin.close()
    try:
        process.wait(GRACE_SECONDS + 1)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
