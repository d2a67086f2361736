"""One hub, one set of notes and one dashboard for dsh, Claude Code and Codex."""

import http.client
import io
import json
import os
import re
import time
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.core.management import call_command

from memorydash.harnesses.registry import HARNESSES
from memorydash.models import Connection, Workspace
from memorydash.saving.import_jobs import jobs
from tests.support.project import pairs, run
from tests.support.server import eventually
from tests.support.transcripts import AgentProject

ID = "1a2b3c4d-5e6f-7a8b-9c0d-1e2f3a4b5c6d"


def command(*args):
    call_command(*map(str, args), stdout=(output := io.StringIO()))
    return output.getvalue()


def destination(server, cwd, **env):
    link = run(server.program, "open", "--print", env=server.env | env, cwd=cwd).strip()
    with closing(http.client.HTTPConnection(urlsplit(link).netloc)) as connection:
        connection.request("GET", "?".join(urlsplit(link)[2:4]))
        return connection.getresponse().headers["Location"]


def test_the_global_notes_are_those_in_dshs_home(project, agent):
    project.note("MEMORY.md", "Use tabs.", shared=True)
    assert "Use tabs." in agent.start()["text"]


def test_the_global_notes_follow_the_dsh_home_that_is_connected(project, agent, tmp_path):
    project.home = tmp_path / "elsewhere"
    project.note("MEMORY.md", "Use tabs.", shared=True)
    Connection.objects.create(harness="dsh", home=str(project.home))
    assert "Use tabs." in agent.start()["text"]


def test_import_takes_every_harness_from_the_home_that_its_variable_names(
    project, claude, codex, tmp_path, monkeypatch
):
    for agent, variable in ((claude, "CLAUDE_CONFIG_DIR"), (codex, "CODEX_HOME")):
        agent.home = tmp_path / variable
        monkeypatch.setenv(variable, str(agent.home))
    everyone = (project, claude, codex)
    for number, one in enumerate(everyone):
        one.log(one.harness).chat(number)
    command("import", project.path)
    assert [one.turns(one.harness) for one in everyone] == [pairs(0), pairs(1), pairs(2)]


def test_an_imported_session_has_the_branch_that_its_log_names(agent):
    agent.log().chat(1)
    command("import", agent.path)
    assert "topic" in agent.file().read_text()


def test_export_gives_the_dialog_as_it_would_be_saved(agent):
    agent.log().chat(1, 2).rewind("q2").chat(3)
    rows = map(json.loads, command("export", "s1").splitlines()[1:])
    assert [row["message"]["content"][0]["text"] for row in rows] == ["q1", "a1", "q3", "a3"]


def test_a_file_that_mh_saved_is_taken_over_with_its_curation(agent):
    log = agent.log(ID).chat(1, 2).turn("q3", "the key is sk-" + "a1B2" * 8)
    agent.mh("import", "--to", "main")
    name = "main/" + agent.files()[0].name
    agent.mh("rm", name, "-x", "2")
    agent.mh("skip", name)
    log.chat(4)
    agent.save(ID)
    assert agent.files() == [agent.file(ID)]
    assert agent.turns(ID) == [*pairs(1), ("q3", "the key is [masked secret]"), *pairs(4)]
    assert agent.ref(ID) in (agent.hub / "skip.toml").read_text()


def test_an_answer_that_mh_split_at_a_compaction_is_not_doubled(claude):
    claude.log(ID).user("q1").assistant("Before", final=False).compact().assistant("After")
    claude.mh("import", "--to", "main")
    claude.save(ID)
    assert claude.file(ID).read_text().count("After") == 1


def test_a_session_that_was_deleted_with_mh_is_not_imported_again(agent):
    agent.log(ID).chat(1)
    agent.mh("import", "--to", "main")
    agent.mh("rm", "main/" + agent.files()[0].name)
    command("import", agent.path)
    assert agent.files() == []


def test_mhs_file_for_a_colliding_id_is_left_alone(agent):
    agent.log(ID).chat(1)
    agent.mh("import", "--to", "main")
    agent.log(other := ID[:-1] + "f").chat(2)
    agent.save(other)
    assert (len(agent.files()), agent.turns(other)) == (2, pairs(2))


def test_home_offers_only_projects_that_have_no_memory_yet(project, new_project, person, own_home):
    project.log().chat(1)
    project.save()
    fresh, gone = new_project("fresh", hub=False), new_project("gone", hub=False)
    for harness in ("claude", "codex"):
        AgentProject(fresh, harness).log("a").chat(1)
    AgentProject(fresh, "codex").log("child", source={"subagent": {}})
    AgentProject(gone, "claude").log("b").chat(1)
    gone.path.rmdir()
    gone.path = own_home
    gone.log("at-home").chat(1)
    page = person.get("/workspaces/past/").text
    assert re.findall(r'name="path" value="(.*?)"', page) == [str(fresh.path)]
    assert re.findall(r'harness">(.*?)<', page) == ["Claude Code · 1", "Codex · 1"]


def test_one_click_on_home_fills_a_new_hub(new_project, person):
    fresh = new_project("fresh", hub=False)
    for number, one in enumerate((fresh, AgentProject(fresh, "claude"), AgentProject(fresh, "codex"))):
        one.log(one.harness).chat(number)
    assert person.post("/workspaces/start/", {"path": str(fresh.path)}).status_code == 200
    eventually(lambda: not jobs[Workspace.objects.get().pk].running)
    assert (len(fresh.files()), "fresh" in person.get("/workspaces/past/").text) == (3, False)


@pytest.mark.parametrize("page", ["/", "/sessions/s1/controls/", "{}/checkpoints/", "{}/search/?q=postgres"])
def test_a_session_names_its_harness(agent, person, page):
    agent.log().turn("Try postgres?", "No.")
    agent.save()
    text = person.get(page.format(f"/workspaces/{Workspace.objects.get().pk}")).text
    assert re.findall(r'tag harness">(.*?)<', text) == [HARNESSES[agent.harness].label]


def test_open_in_a_project_starts_a_server_for_its_page(stopped_server):
    project = stopped_server.project().with_hub()
    (project.path / "src").mkdir()
    page = destination(stopped_server, project.path / "src")
    assert f'title="{project.path}"' in stopped_server.request("GET", page + "controls/")[1]


def test_open_outside_a_project_goes_home(server):
    assert destination(server, Path.home()) == "/"


def test_open_in_a_harnesss_shell_goes_to_the_innermost_session(server):
    project = server.project().with_hub()
    AgentProject(project, "claude").log("outer").chat(1)
    os.utime(AgentProject(project, "codex").log("inner").chat(1).path, (time.time() + 5,) * 2)
    assert destination(server, project.path, CLAUDE_CODE_SESSION_ID="outer") == "/sessions/outer/"
    both = {"CLAUDE_CODE_SESSION_ID": "outer", "CODEX_THREAD_ID": "inner"}
    assert destination(server, project.path, **both) == "/sessions/inner/"
