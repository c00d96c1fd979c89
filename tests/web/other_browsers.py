"""Firefox and WebKit as a system installs them, each driven by its own form of WebDriver."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection

import pytest

FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,  # so that the browser itself calls nobody
    "network.proxy.type": 0,
    "browser.newtabpage.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,
}


@contextmanager
def firefox(folder):
    """A function that sends a command to Marionette, the driver that is built into Firefox."""
    program, port = _find("firefox-esr", "firefox"), _free_port()
    preferences = FIREFOX_PREFERENCES | {"marionette.port": port}
    lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()]
    (folder / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", folder]
    with _running(command, folder, port) as line, line.makefile("rb") as replies:

        def receive():
            length = b"".join(iter(lambda: replies.read(1) or b":", b":"))
            return json.loads(replies.read(int(length)))

        def send(name, **arguments):
            message = json.dumps([0, 0, f"WebDriver:{name}", arguments]).encode()
            line.sendall(b"%d:%s" % (len(message), message))
            *_, error, result = receive()
            assert not error, error
            return result.get("value")

        receive()  # its greeting
        send("NewSession")
        yield send


@contextmanager
def webkit(folder):
    """The same for WebKitGTK's driver, whose browser needs a screen."""
    port, paths = _free_port(), {"Navigate": "/url", "PerformActions": "/actions"}
    paths |= {"ExecuteScript": "/execute/sync"}
    command = [_find("xvfb-run"), "--auto-servernum", _find("WebKitWebDriver"), f"--port={port}"]

    def post(path, arguments):
        driver = HTTPConnection("127.0.0.1", port, timeout=300)
        driver.request("POST", f"/session{path}", json.dumps(arguments))
        with driver.getresponse() as reply:
            value = json.load(reply)["value"]
        driver.close()
        assert reply.status == 200, value
        return value

    with _running(command, folder, port):
        session = post("", {"capabilities": {}})["sessionId"]
        yield lambda name, **arguments: post(f"/{session}{paths[name]}", arguments)


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def _find(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _running(command, home, port):
    """A connection to the program, which ends afterwards with all that it started."""

    def connect():
        assert program.poll() is None, f"{command[0]} has ended"
        try:
            return socket.create_connection(("127.0.0.1", port), timeout=300)
        except ConnectionRefusedError:
            return None

    environment = os.environ | {"HOME": str(home), "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
    with subprocess.Popen(command, env=environment, start_new_session=True) as program:
        try:
            with wait_for(connect) as line:
                yield line
        finally:
            os.killpg(program.pid, signal.SIGTERM)
