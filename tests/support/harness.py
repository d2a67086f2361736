"""The real harness, always with its telemetry off and the offline patch."""

import http.client
import json
import os
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

from deepseek_harness import DeepSeekHarness

from tests.support.project import BIN
from tests.support.server import eventually

HERE = Path(__file__).parent
OFFLINE = HERE / "offline.patch.yml"
# A virtual environment that holds deepseek-harness-sdk 0.1.5rc1; see `make test-old-harness`.
OLD = os.environ.get("OLD_HARNESS") and Path(os.environ["OLD_HARNESS"]).resolve()


def environment(home, model):
    return {
        "DSH_HOME": str(home),
        "DSH_TELEMETRY_DISABLED": "1",
        "DEEPSEEK_BASE_URL": model.url,
        "DEEPSEEK_API_KEY": "scripted",
    }


class Harness(DeepSeekHarness):
    def __init__(self, project, model, *, window=None, **env):
        self.port_file, patch = project.home / "control.port", project.home / "control.patch.yml"
        self.port_file.unlink(missing_ok=True)
        row = {
            "id": "remote-control",
            "name": str(HERE / "remote-control.mjs"),
            "config": {"portFile": str(self.port_file)},
        }
        models = {"id": "llm-deepseek", "config": {"models": [{"id": "deepseek-flash", "contextWindow": window}]}}
        patch.write_text(json.dumps([{"insert": [row]}, *([models] if window else [])]))
        super().__init__(
            dsh_home=str(project.home),
            dsh_bin=str(OLD / "bin/dsh") if OLD else None,
            cwd=str(project.path),
            model="deepseek-flash",
            patches=(str(OFFLINE), str(patch)),
            env=environment(project.home, model) | env,
            initialize_timeout_seconds=120,
            request_timeout_seconds=120,
        )

    def close(self):
        process = self.client._proc
        super().close()
        for pipe in (process.stdout, process.stderr) if process else ():
            pipe.close()  # the SDK leaves them open

    def say(self, session, text):
        result = self.run(text, session_id=session)
        assert result.finish_reason == "completed", result.events[-1]
        return result.final_response

    def control(self, action, session, **rest):
        port = eventually(lambda: self.port_file.exists() and self.port_file.read_text())
        with closing(http.client.HTTPConnection("127.0.0.1", int(port), timeout=60)) as connection:
            connection.request("POST", "/", json.dumps({"action": action, "session": session, **rest}))
            response = connection.getresponse()
            text = response.read().decode()
        assert response.status == 200, text
        return json.loads(text)


@contextmanager
def web_harness(home, model):
    """Yields the link that signs in to the harness's web UI."""
    env = os.environ | environment(home, model) | {"NODE_OPTIONS": f'--require "{HERE / "web-import-fix.cjs"}"'}
    output = home / "web.out"
    command = [BIN / "dsh", "--profile", "web", "--patch", OFFLINE, "--no-open", "--port", "0"]
    with output.open("w") as file, subprocess.Popen(command, env=env, cwd=home, stdout=file, stderr=file) as process:
        try:
            yield eventually(lambda: next((w for w in output.read_text().split() if "?token=" in w), None), 90)
        finally:
            process.terminate()


def open_workspace(page, link, path):
    """Click through the harness's first-run screens to a composer in that folder."""
    # With loopback only, the harness would believe that it is disconnected.
    page.add_init_script("Object.defineProperty(navigator, 'onLine', {get: () => true})")
    page.goto(link)
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("button", name="Add workspace").first.click()
    page.get_by_role("button", name="Edit path").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(str(path))
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Open", exact=True).click()


def send_prompt(page, text):
    composer = page.locator("[contenteditable=true]")
    composer.click()
    composer.fill(text)
    page.keyboard.press("Enter")
