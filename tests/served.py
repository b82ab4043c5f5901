"""This starts a real `oddly serve`, for the tests and the benchmark of the page.

`python served.py PYTHON` checks that the Oddly of another Python serves its page and answers.
"""

import base64
import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zlib
from contextlib import suppress

import psutil

BROWSER = os.environ.get("ODDLY_BROWSER") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
ENDLESS = "dreidel(coins=12).winner"  # for minutes, and with progress to report


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return outcome


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Server:
    def __init__(self, *options, port=0, python=sys.executable, start=("-m", "oddly"), folder=None, browse=False):
        command = [python, *start, "serve", *["--no-browser"] * (not browse), "--port", str(port), *options]
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=self.errors, text=True)
        self.address = self.process.stdout.readline().split()[-1]
        self.port = int(self.address.split(":")[2].strip("/"))
        self.token = json.load(self.send("GET", "/token"))["token"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        """The server is stopped, and the result is what it wrote to standard error."""
        self.process.terminate()
        self.process.wait(30)
        self.process.stdout.close()
        self.errors.seek(0)
        return self.errors.read().decode()

    def send(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, headers)
        return connection.getresponse()

    def post(self, body, **headers):
        return self.send("POST", "/ask", body, **{"Authorization": f"Bearer {self.token}"} | headers)

    def begin(self, program, **settings):
        return self.post(json.dumps({"ask": "results", "program": program, **settings}))

    def run(self, program, **settings):
        return reply_in(self.begin(program, **settings))

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def workers(self):
        """Workers are told from the server's other processes by leading a session."""
        leaders = []
        for process in self.family():
            with suppress(ProcessLookupError):
                leaders += [process] * (os.getsid(process.pid) == process.pid)
        return leaders

    def busiest(self):
        """This waits for a worker that has been at work for a second, and gives it."""

        def busy():
            with suppress(psutil.NoSuchProcess):
                workers = self.workers()
                before = {x: x.cpu_times().user for x in workers}
                time.sleep(0.3)
                return next((x for x in workers if x.cpu_times().user > max(before[x], 1)), None)

        return eventually(busy, 60)

    def link(self, program, **settings):
        packed = zlib.compress(json.dumps({"program": program, **settings}).encode())
        return f"{self.address}#v1={base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def reply_in(response):
    assert response.status == 200
    return json.loads(response.read().splitlines()[-1])["reply"]


if __name__ == "__main__":
    with Server(python=sys.argv[1]) as installed:
        for path in ("/", "/static/page.js", "/static/style.css", "/static/fonts/KaTeX_Main-Regular.woff2"):
            assert installed.send("GET", path).status == 200, path
        example = reply_in(installed.post('{"ask": "guide"}'))["examples"][0]
        assert installed.run(example["program"])["parts"][0]["chart"]
