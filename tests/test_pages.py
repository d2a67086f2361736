"""The pages without a browser."""

import os
import re
from contextlib import suppress
from datetime import date

import pytest

from tests.support.server import eventually

HTMX = {"HX-Request": "true"}
VIEWS = [
    "",
    "overview/",
    "checkpoints/",
    "dialog/",
    "given/",
    "notes/",
    "search/?q=a1",
    "sync/",
    "status/",
    "controls/",
    "pulse/",
]


def field(page, name):
    return re.search(rf'name="{name}" value="([^"]*)"', page)[1]


@pytest.mark.parametrize("state", ["no hub", "no checkpoint", "broken", "saved"])
def test_every_view_renders_in_every_state_whole_and_as_a_fragment(new_project, person, state):
    project = new_project(hub=state != "no hub")
    if state == "no checkpoint":
        project.mh("rm", "main", "--force")
    if state == "broken":
        (project.hub / "skip.toml").write_text("[")
        with suppress(OSError):  # macOS has no such names
            project.put("x", ("q", "a")).with_name(os.fsdecode(b"caf\xe9.md")).touch()
        project.log().write_bytes(b"junk\n")
    if state == "saved":
        project.log().chat(1)
        project.save()
    project.start("s1")
    workspace = re.search(r'href="(/workspaces/\d+/)overview/"', person.get("/").text)[1]
    for address in (base + view for base in ("/sessions/s1/", workspace) for view in VIEWS):
        assert person.get(address).status_code == 200, address
        assert "<html" not in person.get(address, headers=HTMX).text


def test_unknown_things_are_named(person, project):
    project.start("s1")
    for address, cause in [
        ("/sessions/x/", "no session"),
        ("/workspaces/99/", "no such workspace"),
        ("/sessions/s1/saved/?id=x", "no saved session"),
    ]:
        response = person.get(address)
        assert (response.status_code, cause in response.text) == (404, True)


def test_the_poll_answers_nothing_until_something_changes(person, project, monkeypatch):
    monkeypatch.setattr("memorydash.web.changes.REDRAW_EVERY", 10**12)
    log = project.log().chat(1)
    project.save()
    shown = {}

    def poll():
        response = person.get("/sessions/s1/pulse/", shown)
        shown.update(re.findall(r'name="(\w+)" value="([^"]*)"', response.text))
        return response.headers.get("HX-Trigger", "")

    for change, event in [
        (lambda: log.chat(2), "session-changed"),
        (lambda: project.file().write_text("by hand"), "session-changed"),
        (lambda: project.mh("checkpoint", "next"), "hub-changed"),
        (lambda: project.start("s1"), "given-changed"),
    ]:
        eventually(lambda: not poll())
        change()
        assert event in poll()


def test_a_note_is_written_only_by_a_save_and_a_conflict_keeps_both(person, project):
    project.start("s1")
    form = {
        "slot": "project-daily",
        "version": field(person.get("/sessions/s1/notes/?slot=project-daily").text, "version"),
    }
    warning = person.post("/sessions/s1/notes/check/", form | {"text": "line\n" * 5000}).text
    assert "Cut project memory/" in warning
    assert not (project.path / "memory").exists()

    path = project.note(f"{date.today()}.md", "THEIRS")
    page = person.post("/sessions/s1/notes/save/", form | {"text": "MINE\r\n"}, headers=HTMX).text
    assert all(text in page for text in ("changed on disk", "THEIRS", "MINE"))
    assert path.read_text() == "THEIRS"
    person.post("/sessions/s1/notes/save/", form | {"text": "BOTH\r\n", "overwrite": field(page, "overwrite")})
    assert path.read_bytes() == b"BOTH\n"
    assert os.listdir(path.parent) == [path.name]


def test_a_note_is_not_written_through_a_link_out_of_the_project(person, project, tmp_path):
    (tmp_path / "outside").mkdir()
    (project.path / "memory").symlink_to(tmp_path / "outside")
    project.start("s1")
    form = {"slot": "project", "text": "x", "version": field(person.get("/sessions/s1/notes/").text, "version")}
    assert person.post("/sessions/s1/notes/save/", form).status_code == 409
    assert os.listdir(tmp_path / "outside") == []


def test_a_hub_is_never_created_over_a_folder_that_the_repository_shipped(person, new_project, tmp_path):
    project = new_project(hub=False)
    project.hub.mkdir()
    (tmp_path / "target").write_text("mine")
    (project.hub / "README.md").symlink_to(tmp_path / "target")
    project.start("s1")
    assert person.post("/sessions/s1/create-hub/").status_code == 409
    assert (tmp_path / "target").read_text() == "mine"


def test_long_lists_are_paged(person, project):
    for n in range(45):
        project.put(f"s{n:02}", (f"Walrus {n}", "a"))
    project.log().chat(*range(45))
    project.save()
    for view, rows in [
        ("checkpoints/?", 6),
        ("dialog/?", 5),
        (f"saved/?id={project.ref()}&", 5),
        ("search/?q=walrus&", 10),
    ]:
        page = person.get(f"/sessions/s1/{view}page=3", headers=HTMX).text
        assert (page.count("<article") or page.count(">Skip<")) == rows
        assert "page=2" in page
