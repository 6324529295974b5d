"""A real server on a free port of this machine, with a data folder of its own."""

import contextlib
import http.client
import json
import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
WEATHER = str(EXAMPLES / "greensboro.epw")
sys.path.insert(0, str(EXAMPLES))
from live_client import Client, RpcError  # noqa: E402

__all__ = ["EXAMPLES", "WEATHER", "RpcError", "analyze", "room", "serve"]


def room():
    return json.loads((EXAMPLES / "room.json").read_text())


def analyze(*args):
    """The command line's sensors, to compare with."""
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([os.environ["FANLIGHT"], "analyze", *args, "--out", out], check=True, capture_output=True)
        return pd.read_csv(Path(out) / "sensors.csv")


class Server:
    def __init__(self, process, env):
        said = dict(process.stdout.readline().strip().split(": ", 1) for _ in range(4))
        self.process, self.env, self.url, self.socket = process, env, said["url"], said["socket"]
        self.token_file, self.viewer = Path(said["token file"]), Path(said["viewer"])
        self.token, self.port = self.token_file.read_text(), int(self.url.rsplit(":", 1)[1])

    def client(self):
        return Client(self.socket)

    def http(self, path, body=None, **headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            assert "json" in response.headers["Content-Type"]
            return response.status, json.load(response)


@contextlib.contextmanager
def serve(*args, home=None):
    # Not pytest's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory() as scratch:
        env = {**os.environ, "FANLIGHT_HOME": home or scratch}
        command = [os.environ["FANLIGHT"], *(args or ["serve"]), "--port", "0"]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield Server(process, env)
                assert process.poll() is None
                process.send_signal(signal.SIGINT)
                process.wait(10)
            finally:
                process.kill()
