import json
import os
import shutil

import platformdirs
import pytest
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings

from memorydash.maps.pool import pool
from memorydash.models import Workspace
from memorydash.server.process import this_server
from memorydash.web.middleware import owner
from memorydash.workspaces.configuration import stored_configuration
from tests.support.browser import chromium, find_chromium
from tests.support.model import Model
from tests.support.project import Project
from tests.support.records import lose_database
from tests.support.server import Server
from tests.support.transcripts import AgentProject

hypothesis_settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")
# Shared by all tests, since compiling the secret scanner's rules takes seconds.
CACHE = str(platformdirs.user_cache_path())


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch, settings):
    """No test sees the user's home, git settings, harnesses or state."""
    for name in list(os.environ):
        if name.startswith(("GIT_", "MH_", "DSH_", "XDG_", "MEMORYDASH_", "CLAUDE", "CODEX", "ANTHROPIC_", "OPENAI_")):
            monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    for name, value in {
        "HOME": home,
        "XDG_CACHE_HOME": CACHE,
        "DSH_HOME": tmp_path / "dsh",
        "GIT_CONFIG_NOSYSTEM": 1,
    }.items():
        monkeypatch.setenv(name, str(value))
    settings.STATE_DIR = tmp_path / "state"
    settings.STATE_DIR.mkdir(mode=0o700)
    return home


@pytest.fixture
def post(transactional_db, client):
    def post(path, body):
        headers = {"Authorization": f"Bearer {this_server.address.token}"}
        response = client.post(path, json.dumps(body), "application/json", headers=headers)
        return response.status_code, response.json()

    return post


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    """Holds one hub made by the real mh, which each test copies."""
    return tmp_path_factory.mktemp("pristine") / "project"


@pytest.fixture
def new_project(tmp_path, post, pristine):
    def new_project(name="shop", *, hub=True):
        project = Project(tmp_path / name, tmp_path / "dsh", post)
        if hub and not pristine.exists():
            Project(pristine, project.home, post).with_hub()
        if hub:
            shutil.copytree(pristine, project.path, dirs_exist_ok=True)
        return project

    return new_project


@pytest.fixture
def project(new_project):
    return new_project()


@pytest.fixture
def claude(project):
    """The project, as Claude Code works in it."""
    return AgentProject(project, "claude")


@pytest.fixture
def codex(project):
    return AgentProject(project, "codex")


@pytest.fixture(params=["claude", "codex"])
def agent(request, project):
    return AgentProject(project, request.param)


@pytest.fixture
def configure(transactional_db):
    def configure(project=None, **values):
        row = Workspace.objects.get_or_create(path=str(project.path))[0] if project else stored_configuration()
        for name, value in values.items():
            assert hasattr(row, name)
            setattr(row, name, value)
        row.save()

    return configure


@pytest.fixture
def person(transactional_db, client):
    """A signed-in browser with no JavaScript."""
    client.force_login(owner())
    yield client
    pool.stop()


@pytest.fixture
def set_paused(person):
    """Presses Pause or Resume in the project's tab."""

    def set_paused(project, paused):
        workspace = Workspace.objects.get_or_create(path=str(project.path))[0]
        answer = person.post(f"/workspaces/{workspace.pk}/pause/", {"paused": "yes" if paused else "no"})
        assert answer.status_code == 204

    return set_paused


@pytest.fixture(params=["nothing", "database", "database and ledger"])
def lose(request, project):
    """Removes our own records, none of which a person's changes may depend on."""

    def lose():
        if "database" in request.param:
            lose_database()
        if "ledger" in request.param:
            shutil.rmtree(project.hub / ".git/memorydash")

    return lose


@pytest.fixture
def stopped_server(tmp_path):
    server = Server(tmp_path)
    yield server
    server.close()
    assert "Traceback" not in server.errors, server.errors


@pytest.fixture
def server(stopped_server):
    return stopped_server.start()


@pytest.fixture
def model():
    with Model() as model:
        yield model


@pytest.fixture
def browser():
    if not find_chromium():
        pytest.skip("Chromium is not installed: put it on PATH, or name it in CHROMIUM")
    with chromium() as browser:
        yield browser
