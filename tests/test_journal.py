"""What the next writer makes of the journal that a killed one left."""

import json

import pytest

from tests.support.project import pairs


@pytest.fixture
def journal(project):
    project.log().chat(1)
    project.save()
    project.log("s2").chat(2)
    return project.hub / ".git/memorydash/journal"


def test_the_journal_of_the_first_release_is_finished(project, journal):
    path = project.put("written", ("q", "a"))
    journal.write_text(json.dumps(["save: cut off", [str(path.relative_to(project.hub))]]))
    project.save("s2")
    assert project.git("log", "-1", "--format=%s", "--", path) == "save: cut off\n"


@pytest.mark.parametrize("data", [b"", b'{"format": 1, "mess', b'["save", ["a', b"\0\0\0\0", b'["\xe4'])
def test_a_journal_cut_short_is_harmless(project, journal, data):
    journal.write_bytes(data)
    project.save("s2")
    assert project.turns("s2") == pairs(2)


@pytest.mark.parametrize(
    "content",
    [
        None,
        7,
        [],
        {},
        ["save"],
        ["save", "path"],
        ["save", [1]],
        ["a\0b", []],
        ["\ud800", []],
        ["save", ["a\0b"]],
        ["save", ["../outside"]],
        ["save", ["/outside"]],
        ["save", [".git/config"]],
        ["save", ["link/outside"]],
        {"message": "save", "paths": [], "steps": [{"path": "../outside", "before": None, "after": "x"}]},
        {"message": "save", "paths": [], "new_folders": ["../outside"]},
        {"message": "sync", "paths": [], "move": {"old": "--help", "new": "--help"}},
        {"format": "1", "message": "save", "paths": []},
        {"format": 1, "message": "save", "paths": [], "unknown": 1},
    ],
    ids=ascii,
)
def test_a_journal_of_the_wrong_shape_is_refused_by_name(project, journal, content):
    (project.hub / "link").symlink_to(project.path)
    journal.write_text(json.dumps(content))
    assert f"{journal} is damaged. Delete it" in project.refused("/hooks/turn-end", "s2")
    assert journal.exists()


def test_a_journal_from_a_newer_release_asks_for_an_upgrade(project, journal):
    journal.write_text(json.dumps({"format": 2, "work": []}))
    assert f"{journal} was written by a newer memorydash. Upgrade" in project.refused("/hooks/turn-end", "s2")
