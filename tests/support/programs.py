"""Running a real server program for the length of a test."""

import socket
import subprocess
import time
from contextlib import contextmanager

START_SECONDS = 90


@contextmanager
def running(command, port, log_file, environment=None):
    """Start the program, wait until it listens on the loopback port, and stop it afterwards."""
    with log_file.open("wb") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not listens(port):
            assert process.poll() is None and time.monotonic() < deadline, log_file.read_text()
            time.sleep(0.1)
        yield
    finally:
        process.kill()
        process.wait()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
