"""A real memorydash process."""

import http.client
import json
import os
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import urlencode

import psutil

from tests.support.project import BIN, Project, run


def eventually(condition, seconds=30):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never held"
        time.sleep(0.02)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Server:
    def __init__(self, folder, program=BIN / "memorydash"):
        self.folder, self.program, self.process = Path(folder), program, None
        self.state, self.home = self.folder / "served state", self.folder / "dsh"
        self.env = os.environ | {"MEMORYDASH_HOME": str(self.state), "DSH_HOME": str(self.home)}

    def command(self, *args):
        return run(self.program, *args, env=self.env, cwd=self.folder)

    def attempt(self, *args):
        command = [self.program, *map(str, args)]
        return subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, stdin=subprocess.DEVNULL
        )

    def start(self, port=0, **env):
        with (self.folder / "server.err").open("ab") as errors:
            self.process = subprocess.Popen(
                [self.program, "serve", f"--port={port}", "--no-browser"],
                env=self.env | env,
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
            )
        with self.process.stdout as output:
            line = output.readline()
        assert "/sign-in/" in line, self.errors
        self.first_link = line.split()[-1]
        return self

    @property
    def errors(self):
        return "".join(
            path.read_text() for path in (self.folder / "server.err", self.state / "server.log") if path.exists()
        )

    @property
    def address(self):
        return json.loads((self.state / "server.json").read_text())

    @property
    def port(self):
        return int(self.address["url"].rpartition(":")[2])

    def request(self, method, path, body=None, headers=None):
        address = self.address
        headers = {"Authorization": f"Bearer {address['token']}"} if headers is None else headers
        with closing(http.client.HTTPConnection(address["url"].removeprefix("http://"), timeout=600)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def post(self, path, body):
        status, text = self.request("POST", path, json.dumps(body))
        return status, json.loads(text)

    def press(self, path, **fields):
        """Submit one of the pages' forms."""
        token = "t" * 32
        headers = {
            "Authorization": f"Bearer {self.address['token']}",
            "Content-Type": "application/x-www-form-urlencoded",
            "Cookie": f"memorydash_csrf={token}",
            "X-CSRFToken": token,
        }
        status, text = self.request("POST", path, urlencode(fields), headers)
        assert status < 400, text

    def curate(self, session_id, number, *, keep):
        cards = self.request("GET", f"/sessions/{session_id}/dialog/")[1].split("<article")
        card = next(card for card in cards if f"Exchange {number}<" in card)
        exchange = card.split('name="id" value="')[1].split('"')[0]
        self.press(f"/sessions/{session_id}/curate/", id=exchange, keep="yes" if keep else "no")

    def link(self):
        return self.post("/hooks/link", {})[1]["url"]

    def project(self, name="shop"):
        return Project(self.folder / name, self.home, self.post)

    def configure(self, **values):
        code = f"Configuration.objects.update_or_create(pk=1, defaults={values!r})"
        run(
            BIN / "python",
            Path(__file__).parents[2] / "manage.py",
            "shell",
            "-c",
            code,
            env=self.env | {"DJANGO_SETTINGS_MODULE": "memorydash.settings"},
        )

    def maps(self):
        children = psutil.Process(self.address["pid"]).children()
        with suppress(psutil.NoSuchProcess):
            return [child for child in children if "ui" in child.cmdline()]
        return self.maps()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def close(self):
        """Also ends one that the plugin started."""
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(30)
        elif (self.state / "server.lock").exists():
            self.attempt("stop")
