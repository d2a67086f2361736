"""What the header, Home and /mh-save say of a session's save."""

import re
import time

import pytest
from django.utils import translation

from memorydash.models import SaveState
from memorydash.saving.outcome import Outcome
from tests.support.project import run
from tests.support.records import exchange_id
from tests.support.saved_view import HTMX, text_of
from tests.support.server import eventually


@pytest.fixture
def status(person):
    return lambda session="s1": text_of(person.get(f"/sessions/{session}/status/", headers=HTMX).text)


@pytest.fixture
def press(person):
    return lambda route, session="s1", **fields: person.post(f"/sessions/{session}/{route}/", fields, headers=HTMX)


@pytest.fixture
def left_behind(project, press):
    project.log().chat(1)
    press("save")
    press("new-checkpoint", name="phase2")
    press("save")


def test_the_header_says_where_the_session_is(left_behind, status):
    assert "in main" in status()


def test_the_header_offers_the_move_to_the_current_checkpoint(project, person, left_behind, press):
    form = re.search(
        r'<form hx-post="/sessions/s1/([^"]+)/">(.*?)</form>', person.get("/sessions/s1/status/").text, re.S
    )
    press(form[1], **dict(re.findall(r'name="(\w+)" value="([^"]*)"', form[2])))
    assert project.ref().startswith("phase2/")


def test_a_session_in_the_current_checkpoint_is_offered_no_move(project, left_behind, status):
    assert "Move to phase2" in status()
    project.mh("goto", "main")
    assert "Move to" not in status()


def test_the_command_tells_how_to_move_a_session_that_stays(project, left_behind):
    assert project.call("/commands/mh-save")["text"].endswith("/mh-save phase2")


def test_a_session_from_before_the_hub_is_not_called_pending(new_project, status):
    project = new_project(hub=False)
    log = project.log().chat(1)
    project.save()
    log.titled("A title that came after the turn")
    project.with_hub()
    assert ("Not saved yet" in status(), "Press Save" in status()) == (True, True)


def test_a_session_from_before_memorydash_is_not_called_pending(project, status):
    project.log().chat(1)
    project.call("/hooks/link")
    assert "Not saved yet" in status()


def test_a_turn_that_never_ended_is_not_pending_for_ever(project, status):
    project.start("s1")
    project.log(clock=time.time() - 3600).user("q1")
    assert "Not saved yet" in status()


def test_the_first_turn_after_the_hub_was_made_is_pending(new_project, status):
    project = new_project(hub=False)
    log = project.log().chat(1)
    project.save()
    project.with_hub()
    log.user("q2")
    assert "Save pending" in status()


def test_home_stops_saying_that_there_is_no_hub(new_project, person):
    project = new_project(hub=False)
    project.log().chat(1)
    project.save()
    project.with_hub()
    assert "Not saved yet" in person.get("/").text


@pytest.mark.parametrize("obstacle", ["paused", "off"])
@pytest.mark.parametrize("more", [(), (2,)])
def test_a_saved_session_is_never_called_not_saved(project, person, status, set_paused, configure, obstacle, more):
    log = project.log().chat(1)
    project.save()
    set_paused(project, True) if obstacle == "paused" else configure(save_every_turn=False)
    log.chat(*more)
    project.save()
    assert "Saved just now, 1 exchange" in status()
    assert "Not saved" not in status() + person.get("/").text


def test_the_header_tells_of_turns_that_a_saved_session_lacks(project, status, configure):
    log = project.log().chat(1)
    project.save()
    configure(save_every_turn=False)
    log.chat(2)
    assert "The rest waits: saving after every turn is off" in status()


def test_home_tells_of_a_session_that_was_deleted(project, person):
    project.log().chat(1)
    project.save()
    project.mh("rm", project.ref())
    assert "it was deleted from the hub" in person.get("/").text


@pytest.fixture
def without_checkpoint(project, status):
    project.mh("rm", "main", "--force")
    for session in ("s1", "s2"):
        project.log(session).chat(1)
        project.refused("/hooks/turn-end", session)
    assert "no current checkpoint" in status()


def test_making_a_checkpoint_makes_up_the_failed_save(without_checkpoint, press, status):
    press("save")
    press("new-checkpoint", name="first")
    assert ("Saved just now" in status(), "no current checkpoint" in status()) == (True, False)


def test_an_open_tab_makes_up_failed_saves_once_mh_has_made_a_checkpoint(project, person, without_checkpoint, status):
    project.mh("checkpoint", "first")
    eventually(lambda: person.get("/sessions/s1/pulse/") and len(project.files()) == 2)
    eventually(lambda: "Saved just now" in status("s2"))


@pytest.mark.parametrize("saved_before", [True, False])
def test_a_failed_command_shows_in_the_tab(project, status, saved_before):
    project.log().chat(1)
    if saved_before:
        project.save()
    project.refused("/commands/mh-save", checkpoint="typo")
    assert "There is no checkpoint “typo”" in status()


@pytest.mark.parametrize("route", ["save", "dismiss-refusal"])
def test_a_failed_command_is_shown_only_until_it_is_dealt_with(project, status, press, route):
    project.log().chat(1)
    project.save()
    project.refused("/commands/mh-save", checkpoint="typo")
    assert "typo" in status()
    press(route)
    assert "typo" not in status()


def test_a_failure_in_chinese_reaches_the_model_in_english(project, person):
    project.mh("rm", "main", "--force")
    project.log().chat(1)
    assert not person.post("/sessions/s1/save/?lang=zh", headers=HTMX).text.isascii()
    assert project.tool("mh_status")["text"].isascii()


def test_the_replies_to_the_command_are_translatable(monkeypatch):
    monkeypatch.setattr("memorydash.saving.outcome._", lambda text: text.replace(".", "。"))
    with translation.override("zh-hans"):
        assert not re.search("[ -~]", str(Outcome(SaveState.EMPTY)))


@pytest.fixture
def poll(person, monkeypatch):
    """Returns the events of one pulse."""
    monkeypatch.setattr("memorydash.web.changes.REDRAW_EVERY", 10**12)
    shown = {}

    def poll(**more):
        response = person.get("/sessions/s1/pulse/", shown | more)
        shown.update(re.findall(r'name="(\w+)" value="([^"]*)"', response.text))
        return response.headers.get("HX-Trigger", "")

    return poll


@pytest.mark.parametrize("hub", ["own", "shared"])
def test_leaving_out_an_unsaved_exchange_redraws_at_once(project, new_project, person, press, poll, hub):
    if hub == "shared":  # which gets no commit until the person agrees
        project = new_project("shop/inner", hub=False)
        run("git", "init", "-q", project.path)
    project.start("s1")
    project.log().chat(1, 2)
    eventually(lambda: not poll())
    press("curate", id=exchange_id(person, 2), keep="no")
    assert "session-changed" in poll()


def test_discarding_a_summary_redraws_at_once(project, person, press, poll):
    project.log().chat(1, 2)
    press("curate", id=exchange_id(person, 1), keep="no")
    project.tool("mh_save", summary="Held.")
    eventually(lambda: not poll())
    press("summary", accept="no")
    assert "session-changed" in poll()


def test_a_view_that_missed_a_redraw_is_told_again(project, poll):
    project.start("s1")
    eventually(lambda: not poll())
    assert "session-changed" in poll(drawn="older")


@pytest.mark.parametrize("name", ["", "  ", "?!"])
@pytest.mark.parametrize("under", ["", "main"])
def test_a_checkpoint_with_no_name_is_refused_in_plain_words(project, press, name, under):
    project.start("s1")
    assert press("new-checkpoint", name=name, under=under).text.endswith("a name with a letter or a digit in it.")
