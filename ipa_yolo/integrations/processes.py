"""Servers of our own: on loopback only, and stopped with the command that started them."""

import ctypes
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ipa_yolo.errors import SetupError, UsageError

LOOPBACK = "127.0.0.1"
_PATIENCE = 900  # seconds; a first start builds a database
_PR_SET_PDEATHSIG = 1


def free_port(port: int = 0) -> int:
    """The given one, or any for 0."""
    try:
        with socket.create_server((LOOPBACK, port)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise UsageError(
            f"Port {port} is not free ({os.strerror(error.errno or 0)})", "Choose another with --port."
        ) from error


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def _end_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


@contextmanager
def serving(
    command: Sequence[str | Path], port: int, log: Path, environment: Mapping[str, str] | None = None
) -> Iterator[subprocess.Popen]:
    """Run a server for the length of the block, which begins once it listens."""
    with log.open("wb") as output:
        server = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            env=environment,
            start_new_session=True,  # Ctrl-C comes to us first, so that we can finish with it
            preexec_fn=_end_with_parent if sys.platform == "linux" else None,
        )
    try:
        deadline = time.monotonic() + _PATIENCE
        while not is_listening(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise SetupError(f"{Path(command[0]).name} did not start", f"See {log}")
            time.sleep(0.1)
        yield server
    finally:
        server.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.wait(20)
        server.kill()
