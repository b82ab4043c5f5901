"""This starts a real `oddly serve`, or a host for the static site, for the tests and the benchmark of the page.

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
import threading
import time
import zlib
from contextlib import suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import psutil

BROWSER = os.environ.get("ODDLY_BROWSER") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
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


class Host:
    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def link(self, program, **settings):
        packed = zlib.compress(json.dumps({"program": program, **settings}).encode())
        return f"{self.address}#v1={base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


class Site(Host):
    """This plain static host has the `folder` under a path, and lists the files that are `fetched`.

    If it is given an event as `held`, it answers only once that is set.
    """

    PATH = "/some/where/"

    def __init__(self, folder):
        site, self.folder, self.fetched, self.held = self, folder, [], None

        class Handler(SimpleHTTPRequestHandler):
            def translate_path(self, path):
                if site.held:
                    site.held.wait(60)
                self.directory = os.fspath(site.folder)
                site.fetched.append(path.removeprefix(site.PATH))
                return super().translate_path(site.fetched[-1] if path.startswith(site.PATH) else "/nothing")

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server.server_port}{self.PATH}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


class Server(Host):
    def __init__(self, *options, port=0, python=sys.executable, start=("-m", "oddly"), folder=None, browse=False):
        command = [python, *start, "serve", *["--no-browser"] * (not browse), "--port", str(port), *options]
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=self.errors, text=True)
        self.address = self.process.stdout.readline().split()[-1]
        self.port = int(self.address.split(":")[2].strip("/"))
        self.token = json.load(self.send("GET", "/token"))["token"]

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


def reply_in(response):
    assert response.status == 200
    return json.loads(response.read().splitlines()[-1])["reply"]


if __name__ == "__main__":
    with Server(python=sys.argv[1]) as installed:
        for path in ("/", "/static/page.js", "/static/style.css", "/static/fonts/KaTeX_Main-Regular.woff2"):
            assert installed.send("GET", path).status == 200, path
        example = reply_in(installed.post('{"ask": "guide"}'))["examples"][0]
        assert installed.run(example["program"])["parts"][0]["chart"]
