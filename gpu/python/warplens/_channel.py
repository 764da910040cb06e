"""The script's end of the channel to the window. ui/window/show_channel.h describes it."""

from __future__ import annotations

import fcntl
import json
import os
import shutil
import socket
import stat
import struct
import subprocess
import tempfile
import threading
import time
from pathlib import Path

VERSION = 1
PATIENCE_SECONDS = 30


def hand_over(request: dict[str, object]) -> None:
    path = _private_folder() / "window"
    with path.with_name("starting").open("w") as lock:
        # Workers that call at once then share one window.
        fcntl.flock(lock, fcntl.LOCK_EX)
        channel = _connect(path) or _start_window(path)
    with channel:
        credentials = channel.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
        if struct.unpack("iII", credentials)[1] != os.geteuid():
            raise RuntimeError(f"{path}: another user is listening there")
        try:
            channel.sendall(json.dumps({"version": VERSION, **request}).encode() + b"\n")
            with channel.makefile("rb") as replies:
                reply = json.loads(replies.readline())
        except (OSError, ValueError) as error:
            raise RuntimeError("the Warplens window did not answer") from error
    if reply["error"]:
        raise RuntimeError(reply["error"])


def _private_folder() -> Path:
    runtime = os.environ.get("XDG_RUNTIME_DIR", "")
    folder = Path(runtime if os.path.isdir(runtime) else "/tmp") / f"warplens-{os.geteuid()}"
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid() or found.st_mode & 0o077:
        raise RuntimeError(f"{folder}: it must be a folder that only you can reach")
    return folder


def _connect(path: Path) -> socket.socket | None:
    channel = socket.socket(socket.AF_UNIX)
    channel.settimeout(PATIENCE_SECONDS)
    try:
        channel.connect(str(path))
    except (FileNotFoundError, ConnectionRefusedError):
        channel.close()
        return None
    except OSError as error:
        channel.close()
        raise RuntimeError(f"{path}: {error}") from error
    return channel


def _start_window(path: Path) -> socket.socket:
    program = shutil.which(os.environ.get("WARPLENS_PROGRAM") or "warplens")
    if program is None:
        raise RuntimeError(
            "show needs the Warplens desktop program, which pip does not install. Open it first, "
            "put it on the PATH, or name it in WARPLENS_PROGRAM"
        )
    # Importing cv2 points Qt at its own plugins, which are of another version.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith("QT_") and f"{os.sep}cv2{os.sep}" in value)
    }
    with tempfile.TemporaryFile() as log:
        # In a session of its own, so that it outlives the script and its Ctrl+C.
        window = subprocess.Popen(
            [program],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=environment,
            start_new_session=True,
        )
        threading.Thread(target=window.wait, daemon=True).start()
        deadline = time.monotonic() + PATIENCE_SECONDS
        while window.returncode is None and time.monotonic() < deadline:
            if channel := _connect(path):
                return channel
            time.sleep(0.02)
        log.seek(0)
        raise RuntimeError(
            f"the window did not open: {log.read().decode(errors='replace').strip()}"
        )
