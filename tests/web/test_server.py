"""`oddly serve` is run as a process, to see whom it answers and what becomes of its workers."""

import asyncio
import json
import os
import random
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import psutil
import pytest

import oddly
from oddly.web.server import STATIC, _application
from served import ENDLESS, Server, eventually, is_alive, reply_in

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it looks at Linux's processes")


@pytest.fixture(scope="module")
def server():
    with Server() as server:
        yield server


def mean_of(reply):
    return reply["parts"][0]["panels"][0]["line"][0]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:PORT", "Origin": "http://localhost:PORT"}, 200),
        ({"Host": "rebound.example:PORT"}, 403),
        ({"Host": "rebound.example:PORT", "Origin": "http://rebound.example:PORT"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_its_own_page_is_answered(server, headers, status):
    headers = {name: value.replace("PORT", str(server.port)) for name, value in headers.items()}
    assert server.post('{"ask": "results", "program": "1"}', **headers).status == status
    assert [server.send("GET", path, **headers).status for path in ("/", "/token", "/static/page.js")] == [status] * 3


@pytest.mark.parametrize("token", ["", "Bearer ", "Bearer wrong", "Bearer é"])
def test_running_needs_the_token(server, token):
    assert server.post('{"ask": "results", "program": "1"}', Authorization=token).status == 401


# A socket belongs to the user who made it.
AS_NOBODY = """import http.client, os, sys, encodings.idna
os.setuid(65534)
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
connection.request("GET", sys.argv[2])
print(connection.getresponse().status)"""


@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only Linux's root can act as another user")
@pytest.mark.parametrize(("owner", "options", "status"), [(0, [], 403), (65534, [], 200), (0, ["--any-user"], 200)])
def test_only_the_user_who_started_it_is_answered(tmp_path, owner, options, status):
    with Server(*options, start=[script(tmp_path, f"import os; os.geteuid = lambda: {owner}")]) as server:
        for path in ("/", "/token"):
            assert int(subprocess.check_output([sys.executable, "-c", AS_NOBODY, str(server.port), path])) == status


def test_the_owner_is_known_by_the_socket_and_not_by_a_header(server):
    assert server.send("GET", "/token", **{"X-Forwarded-For": "127.0.0.1:1"}).status == 200


def test_the_policy_is_strict(server):
    policy = server.send("GET", "/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "script-src 'self';" in policy and "unsafe" not in policy
    assert policy != server.send("GET", "/").headers["Content-Security-Policy"]  # the nonce
    assert server.send("GET", "/static/../server.py").status == 404


def script(folder, setup=""):
    """This writes a script that starts Oddly as the installed `oddly` does, after running `setup`."""
    home = str(Path(oddly.__file__).parents[1])
    lines = [f"import sys; sys.path.insert(1, {home!r})", setup, "from oddly.__main__ import start"]
    path = folder / "start"
    path.write_text("\n".join([*lines, "if __name__ == '__main__': start()"]))
    return path


def test_the_types_of_files_do_not_depend_on_the_machine(tmp_path):
    files = [path for path in STATIC.rglob("*") if path.is_file()]
    poison = f"import mimetypes\nfor end in {[x.suffix for x in files]}: mimetypes.add_type('text/wrong', end)"
    with Server(start=[script(tmp_path, poison)]) as server:
        replies = {x.suffix: server.send("GET", f"/static/{x.relative_to(STATIC).as_posix()}") for x in files}
    assert {suffix: reply.headers["Content-Type"] for suffix, reply in replies.items()} == {
        ".css": "text/css; charset=utf-8",
        ".html": "text/html; charset=utf-8",
        ".js": "text/javascript; charset=utf-8",
        ".svg": "image/svg+xml",
        ".txt": "text/plain; charset=utf-8",
        ".woff2": "font/woff2",
    }


@pytest.fixture
def littered(tmp_path):
    """This folder has a file for each module that Oddly might import, which leaves a `.ran` file if it is run."""
    probe = [sys.executable, "-c", "import runpy, sys; print(*sys.modules)"]
    loaded_by_python = subprocess.check_output(probe, text=True).split()  # before `-m` reaches Oddly
    libraries = ["flint", "lark", "latex2mathml", "numpy", "scipy", "starlette", "sympy", "uvicorn", "uvloop", "gmpy2"]
    folder = tmp_path / "downloads"
    folder.mkdir()
    for name in {*sys.stdlib_module_names, *libraries}.difference(loaded_by_python):
        (folder / f"{name}.py").write_text("open(__file__ + '.ran', 'w').close()")
    return folder


SPAWN = "import oddly.base.platform as p; p.CAN_FORK = False"


@pytest.mark.parametrize(
    ("flags", "setup"),
    [(["-m", "oddly"], None), ([], ""), (["-E"], ""), ([], SPAWN), (["-E"], SPAWN)],
    ids=["module", "script", "pipx", "spawn", "pipx and spawn"],
)
def test_no_file_of_the_current_folder_is_run_by_the_server(littered, tmp_path, flags, setup):
    start = flags if setup is None else [*flags, script(tmp_path, setup)]
    with Server(start=start, folder=littered) as server:
        assert mean_of(server.run("E(d3)")) == "2"
        handout = {"ask": "handout", "program": "d6"}  # which loads latex2mathml late
        assert reply_in(server.post(json.dumps(handout)))["html"]
        assert server.stop() == ""
    assert not list(littered.glob("*.ran"))


@pytest.mark.parametrize("is_module", [True, False])
def test_no_file_of_the_current_folder_is_run_by_the_command(littered, tmp_path, is_module):
    delegating = "from oddly.base import THRESHOLDS; THRESHOLDS.worker_bits = 0"
    start = ["-m", "oddly"] if is_module else [script(tmp_path, delegating)]
    subprocess.run([sys.executable, *start, "200d6", "--plot", "dice.svg"], cwd=littered, check=True)
    assert not list(littered.glob("*.ran"))


def test_a_long_job_blocks_no_other_and_hanging_up_ends_it(server):
    long = server.begin(ENDLESS)
    assert any("progress" in json.loads(line)["note"] for line in long)
    assert mean_of(server.run("E(d3)")) == "2"
    worker = server.busiest()
    long.close()
    eventually(lambda: not is_alive(worker))


@pytest.mark.parametrize("version", ["2.3", "2.4"])
def test_hanging_up_ends_silent_work_whatever_the_version_of_asgi(monkeypatch, version):
    class Silent:
        async def answer(self, *_):
            yield await asyncio.Future()

    monkeypatch.setattr("secrets.token_urlsafe", lambda: "token")
    scope = {"type": "http", "asgi": {"spec_version": version}, "method": "POST", "path": "/ask"}
    receive = mock.AsyncMock(side_effect=[{"type": "http.request", "body": b"{}"}, {"type": "http.disconnect"}])
    send, app = mock.AsyncMock(), _application(Silent(), oddly.Limits())
    reply = asyncio.wait_for(app(scope | {"headers": [(b"authorization", b"Bearer token")]}, receive, send), 10)
    with ThreadPoolExecutor() as thread:  # Playwright may have a loop running in this one
        thread.submit(asyncio.run, reply).result()
    assert send.call_args_list[0].args[0]["status"] == 200


@on_linux
def test_a_worker_that_dies_costs_one_answer(server):
    long = server.begin(ENDLESS)
    server.busiest().kill()
    assert "ended without an answer" in reply_in(long)["error"]["message"]
    assert mean_of(server.run("E(d3)")) == "2"


@on_linux
def test_idle_workers_that_die_cost_none():
    with Server() as server:
        server.run("1")
        eventually(lambda: sum(x.num_threads() == 2 for x in server.workers()) == 2)  # with the spare, and both begun
        for worker in (workers := server.workers()):
            worker.kill()
        eventually(lambda: not any(worker.is_running() for worker in workers))
        assert mean_of(server.run("E(d3)")) == "2"


@on_linux
def test_time_and_memory_are_capped():
    with Server("--max-seconds", "2", "--max-memory", "500M") as server:
        long = "n = 0; for i in 1..10^5 { for k in 1..10^5 { n += i % k } }; n"
        assert "more than 2 seconds" in server.run(long)["error"]["message"]
        assert "--max-memory" in server.run("5000d1000")["error"]["hint"]
        assert (1_200_000_000,) * 2 in [worker.rlimit(psutil.RLIMIT_AS) for worker in server.workers()]
        for worker in server.workers():
            worker.suspend()  # as in one long call that nothing can interrupt
        assert "more than 2 seconds" in server.run("1")["error"]["message"]


@on_linux
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL] if sys.platform == "linux" else [])
def test_no_process_outlives_the_server(ending):
    with Server() as server:
        long = server.begin(ENDLESS)
        server.busiest()
        family = server.family()
        server.process.send_signal(ending)
        assert server.process.wait(30) == (-ending if ending == signal.SIGKILL else 0)
        eventually(lambda: not any(map(is_alive, family)))
        assert ending == signal.SIGKILL or "server was stopped" in reply_in(long)["error"]["message"]
        assert server.stop() == ""


def test_a_thousand_mixed_requests_are_all_answered():
    def request(n):
        match random.Random(n).randrange(20):
            case 0:
                return server.post(b" " * 100_000).status == 413
            case 1:
                return server.post(iter([b" " * 20_000] * 5)).status == 413  # of no stated length
            case 2:
                return server.post(random.Random(n).choice([b"{", b"[1]", b"\xff", b"[" * 30_000])).status == 400
            case 3:
                return "longer than 10,000 bytes" in server.run("1 + " * 3000)["error"]["message"]
            case 4:
                return "--max-" in server.run(f"{10**6 + n}d1000000")["error"]["hint"]
            case 5:
                return "never closed" in server.run("(")["error"]["message"]
            case 6:
                return "not understand" in reply_in(server.post('{"ask": 1}'))["error"]["message"]
            case 7 if n % 4 == 0:
                with server.begin(ENDLESS) as abandoned:
                    return b"outline" in abandoned.readline()
        return mean_of(server.run(f"E(d{2 * n + 1})", run=str(n))) == str(n + 1)

    with Server("--max-source", "10k") as server, ThreadPoolExecutor(6) as clients:
        assert all(clients.map(request, range(1000)))
        eventually(lambda: len(server.family()) <= 6)  # two of multiprocessing's own, three idle, and the spare
        family = server.family()
        assert server.stop() == ""
        eventually(lambda: not any(map(is_alive, family)))


@on_linux
def test_the_browser_is_opened_unless_that_is_declined(tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER", f"sh -c 'echo $0 >> {tmp_path / 'opened'}' %s")
    with Server(), Server(browse=True) as server:
        eventually(lambda: [x for x in tmp_path.iterdir() if x.read_text()])
    assert (tmp_path / "opened").read_text().split() == [server.address]


def test_a_port_in_use_is_named(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, errors = command("serve", "--no-browser", "--port", port := taken.getsockname()[1])
    assert status == 1 and f"Port {port} is in use" in errors and "--port" in errors
    assert command("serve", "--port", "70000")[0] == 2


def test_a_program_can_still_be_called_serve(command, tmp_path):
    (file := tmp_path / "tennis.odds").write_text("serve = 3")
    assert command("serve", file)[:2] == command("serve", "--set", "serve=3")[:2] == (0, "3\n")
