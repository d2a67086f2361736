"""What the tab says when a save or git fails: the same as Home, in the reader's language, with a way on."""

import shutil

import pytest
from django.utils import translation

from memorydash import checks
from memorydash.models import Workspace
from memorydash.wordings import in_english, in_readers_language, sentences
from tests.support.broken_hubs import empty_head_commit
from tests.support.project import run
from tests.support.saved_view import HTMX, text_of

CHINESE = HTMX | {"X-Page-Language": "zh-hans"}
TO_REPAIR = 'id="to-repair"'


@pytest.fixture
def status(person):
    return lambda headers=HTMX: person.get("/sessions/s1/status/", headers=headers).text


@pytest.fixture
def damaged(project, tmp_path):
    project.chat = project.log().chat(1)
    project.save()
    run("git", "init", "-q", "--bare", tmp_path / "remote.git")
    project.git("remote", "add", "origin", tmp_path / "remote.git")
    empty_head_commit(project)
    return project


@pytest.fixture
def without_checkpoint(project):
    (project.hub / "current").unlink()
    project.log().chat(1)
    return project


def fail_a_turn(project):
    project.chat.chat(2)
    project.refused("/hooks/turn-end")


def test_a_save_that_fails_on_a_damaged_hub_leads_to_repair(damaged, status):
    fail_a_turn(damaged)
    assert TO_REPAIR in status()


def test_a_save_that_fails_on_a_damaged_hub_shows_no_git_output(damaged, status):
    fail_a_turn(damaged)
    assert "fatal" not in status()


@pytest.mark.parametrize("route", ["save", "new-checkpoint", "sync/run"])
def test_a_press_on_a_damaged_hub_names_repair(damaged, person, route):
    damaged.chat.chat(2)
    said = text_of(person.post(f"/sessions/s1/{route}/", {"name": "next"}, headers=HTMX).text)
    assert "Repair" in said
    assert "fatal" not in said


def test_the_header_offers_repair_once_any_view_has_met_the_damage(damaged, person, status):
    person.get("/sessions/s1/sync/", headers=HTMX)
    assert TO_REPAIR in status()


def test_the_offer_goes_with_the_repair(damaged, person, status):
    fail_a_turn(damaged)
    assert TO_REPAIR in status()
    person.post(f"/workspaces/{Workspace.objects.get().pk}/repair/")
    assert TO_REPAIR not in status()


def test_a_removed_hub_is_not_shown_as_one_that_was_never_made(project, person):
    project.log().chat(1)
    project.save()
    shutil.rmtree(project.hub)
    page = person.get("/sessions/s1/overview/").text
    assert TO_REPAIR in page
    assert "no hub yet" not in page


def test_a_failure_on_a_sound_hub_offers_no_repair(without_checkpoint, status):
    without_checkpoint.refused("/hooks/turn-end")
    assert "no current checkpoint" in status()
    assert TO_REPAIR not in status()


def test_an_automatic_saves_failure_is_translated(without_checkpoint, status):
    without_checkpoint.refused("/hooks/turn-end")
    assert "当前检查点" in status(CHINESE)
    assert "checkpoint" not in text_of(status(CHINESE))


def test_a_failure_in_a_chinese_tab_is_told_once_in_an_english_one(without_checkpoint, person, status):
    person.post("/sessions/s1/save/", headers=CHINESE)
    assert text_of(status()).count("The hub has no current checkpoint.") == 1


def test_home_translates_why_a_save_is_pending(without_checkpoint, person, monkeypatch):
    monkeypatch.setattr(checks, "PARTS", ("hubs",))  # the hook's check would start a server
    without_checkpoint.refused("/hooks/turn-end")
    assert "no current checkpoint" not in person.get("/health/", headers=CHINESE).text
    assert "no current checkpoint" not in person.get("/?lang=zh").text


def test_every_sentence_of_the_catalogue_is_recognised():
    class Values(dict):
        def __missing__(self, name):
            return name.upper()

    def filled(wording):
        return wording % (Values() if "%(" in wording else ("VALUE",) * wording.count("%s"))

    with translation.override("zh-hans"):
        wrong = [one for chinese, one in sentences().items() if in_readers_language(filled(one)) != filled(chinese)]
    assert wrong == []


def test_a_text_that_is_no_sentence_of_ours_stays_as_it_is():
    with translation.override("zh-hans"):
        assert in_english("我的笔记。 Mine.") == "我的笔记。 Mine."
