"""An import that was started on Home."""

import sys
from contextlib import suppress

import psutil
import pytest

from memorydash import parallel
from memorydash.harnesses.logs import logs_read
from memorydash.hub.lock import hub_lock
from memorydash.models import Workspace
from memorydash.saving import import_jobs
from memorydash.search.terms import has_wide
from tests.support.project import pairs
from tests.support.server import eventually, is_gone


@pytest.fixture(autouse=True)
def no_earlier_jobs():
    import_jobs.jobs.clear()
    yield
    import_jobs.jobs.clear()


def start(person, project):
    number = Workspace.objects.get_or_create(path=str(project.path))[0].pk
    person.post(f"/workspaces/{number}/import/")
    return import_jobs.jobs[number]


def finish(job):
    eventually(lambda: not job.running)


@pytest.mark.parametrize(("done", "shown"), [(3, 'value="37"'), (8, "Finishing…")])
def test_a_reload_shows_how_far_it_is(project, person, done, shown):
    import_jobs.jobs[Workspace.objects.create(path=str(project.path)).pk] = import_jobs.Job(done, 8)
    assert shown in person.get("/").text


def test_it_tells_how_far_it_is_while_it_waits_for_the_hub(project, person):
    project.log().chat(1)
    with hub_lock(project.hub, 1):
        job = start(person, project)
        eventually(lambda: job.percent == 70)
    finish(job)
    assert project.turns() == pairs(1)


def test_the_server_holds_none_of_what_it_imports(project, person):
    log = project.log()
    log.chat(1)
    finish(start(person, project))
    assert project.turns() == pairs(1)
    assert logs_read.peek(log.path) is None


def test_a_refusal_is_in_the_language_of_the_page(new_project, person):
    person.cookies["memorydash_language"] = "zh-hans"
    job = start(person, new_project("bare", hub=False))
    finish(job)
    assert has_wide(job.error)
    assert "server.log" not in job.error


def test_a_reload_shows_the_result_on_the_first_page(project, new_project, person):
    for number in range(12):
        new_project(f"busy{number}", hub=False).start(f"s{number}")
    project.log("old", clock=1_600_000_000).chat(1)
    finish(start(person, project))
    assert "Saved: 1." in person.get("/").text


def test_the_row_counts_what_the_hub_holds(project, person):
    project.put("theirs", ("q", "a"))
    project.log().chat(1)
    finish(start(person, project))
    assert "2 saved sessions" in person.get("/").text


def test_a_crash_is_reported(project, person, monkeypatch, caplog):
    monkeypatch.setattr(parallel, "PYTHON", [sys.executable, "-c", "1 / 0"])
    finish(start(person, project))
    assert "The import failed" in person.get("/").text
    assert "ended with status 1" in caplog.text


def test_a_server_that_is_told_to_stop_takes_its_import_along(server):
    project = server.project().with_hub()
    project.log().chat(1)
    project.start()
    with hub_lock(project.hub, 1):
        server.press("/workspaces/1/import/")
        eventually(lambda: 'value="70"' in server.request("GET", "/workspaces/1/import/")[1])
        [child] = psutil.Process(server.process.pid).children()
        server.process.terminate()
        assert server.process.wait(10) == 0
        eventually(lambda: is_gone(child.pid), seconds=5)


@pytest.mark.parametrize("sign", [".git/memorydash/swap/3.new", "checkpoints/*/*.md", ".git/index.lock"])
def test_killing_the_server_during_an_import_leaves_the_hub_whole(server, sign):
    project, count = server.project().with_hub(), 60
    for number in range(count):
        project.log(f"s{number}").chat(number)
    project.start()
    process = psutil.Process(server.process.pid)
    server.press("/workspaces/1/import/")
    ledger = project.hub / ".git/memorydash/sessions"
    while not any(project.hub.glob(sign)) and not ledger.exists():  # with no sleep, or the moment would pass
        assert process.is_running()
    process.suspend()
    for child in process.children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()
    server.kill()

    project.git("fsck", "--no-dangling")
    assert "Repair" not in server.start().request("GET", "/health/")[1]
    server.command("import", project.path)
    assert [project.turns(f"s{number}") for number in range(count)] == [pairs(number) for number in range(count)]
    assert project.git("status", "--porcelain") == ""
