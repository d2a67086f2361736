"""A rewind takes turns back. The save follows, and a person's own changes still win."""

import copy

import pytest

from tests.support.project import pairs


def exchange_id(person, number):
    cards = person.get("/sessions/s1/dialog/").text.split("<article")
    return next(card for card in cards if f"Exchange {number}<" in card).split('name="id" value="')[1].split('"')[0]


def edit(project, old, new):
    project.file().write_text(project.file().read_text().replace(old, new))


def test_a_turn_that_was_taken_back_is_not_saved(agent):
    agent.log().chat(1, 2, 3).rewind("q2").chat(4)
    agent.save()
    assert agent.turns() == pairs(1, 4)


def test_a_saved_turn_that_is_taken_back_leaves_the_file(agent, lose):
    log = agent.log().chat(1, 2, 3)
    agent.save()
    log.rewind("q2").chat(4)
    for number in (5, 6):
        lose()
        agent.save()
        log.chat(number)
    assert agent.turns() == pairs(1, 4, 5)


def test_rewinds_can_go_back_past_each_other(agent):
    log = agent.log().chat(1, 2, 3).rewind("q3").chat(4, 5).rewind("q5").chat(6)
    agent.save()
    assert agent.turns() == pairs(1, 2, 4, 6)
    log.rewind("q1").chat(7)
    agent.save()
    assert agent.turns() == pairs(7)


def test_the_same_prompt_after_a_rewind_gets_its_new_answer(agent, lose):
    log = agent.log().chat(1).turn("Try", "Badly")
    agent.save()
    lose()
    log.rewind("Try").turn("Try", "Well")
    agent.save()
    assert agent.turns() == [*pairs(1), ("Try", "Well")]


def test_a_deleted_turn_does_not_return_with_a_rewind(agent, lose):
    log = agent.log().chat(1, 2, 3)
    agent.save()
    agent.mh("rm", agent.ref(), "-x", "2")
    lose()
    log.rewind("q3").chat(4)
    agent.save()
    assert agent.turns() == pairs(1, 4)


def test_an_edited_turn_stays_through_a_rewind(agent, lose):
    log = agent.log().chat(1, 2)
    agent.save()
    edit(agent, "\na2\n", "\na2, in my words\n")
    lose()
    log.rewind("q2").chat(3)
    agent.save()
    assert agent.turns() == [*pairs(1), ("q2", "a2, in my words"), *pairs(3)]


def test_a_rewound_turn_that_is_put_back_stays(agent, person, lose):
    log = agent.log().chat(1, 2).rewind("q2").chat(3)
    agent.save()
    assert "taken back by a rewind" in person.get("/sessions/s1/dialog/").text
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 2), "keep": "yes"})
    lose()
    log.chat(4)
    agent.save()
    assert agent.turns() == pairs(1, 2, 3, 4)


def test_a_rewind_during_a_pause_does_not_move_its_place(agent, set_paused):
    log = agent.log().chat(1, 2, 3)
    set_paused(agent, True)
    log.rewind("q2").chat(4)
    set_paused(agent, False)
    log.chat(5)
    agent.save()
    assert agent.turns() == pairs(1, 5)


def test_a_rewind_into_a_pause_that_has_ended_saves_what_follows(agent, set_paused):
    log = agent.log().chat(1)
    set_paused(agent, True)
    log.chat(2, 3)
    set_paused(agent, False)
    log.rewind("q3").chat(4)
    agent.save()
    assert agent.turns() == pairs(1, 4)


def test_what_a_rewound_turn_marked_private_stays_masked(agent):
    log = agent.log().chat(1).turn("It is <private>plum-orchard</private>", "Noted")
    log.rewind("It is <private>plum-orchard</private>").turn("q2", "The file says plum-orchard")
    agent.save()
    assert agent.turns()[1] == ("q2", "The file says [masked private]")


def test_a_broken_chain_in_claudes_transcript_is_no_rewind(claude):
    log = claude.log().memory("At the start").chat(1)
    log.as_user("q2", parentUuid=None).assistant("a2").as_user("q3", parentUuid="lost").assistant("a3")
    claude.save()
    assert claude.turns() == pairs(1, 2, 3)


@pytest.mark.parametrize("saves_each_turn", [True, False])
def test_two_terminals_on_one_session_lose_no_turn(claude, saves_each_turn):
    first = claude.log().chat(1, 2)
    claude.save()
    claude.mh("rm", claude.ref(), "-x", "2")
    second = copy.copy(first)
    second.chain = list(first.chain)
    for terminal, number in ((first, 3), (second, 4), (first, 5), (second, 6)):
        terminal.chat(number)
        if saves_each_turn or number == 6:
            claude.save()
    assert claude.turns() == pairs(1, 3, 4, 5, 6)


@pytest.mark.parametrize("order", [("s1", "fork"), ("fork", "s1")])
@pytest.mark.parametrize("rewinder", ["s1", "fork"])
def test_a_turn_that_a_relative_still_builds_on_outlasts_a_rewind(agent, order, rewinder):
    log = agent.log().chat(1, 2)
    logs = {"s1": log, "fork": log.fork("fork").chat(3)}
    log.chat(4)
    for name in order:
        agent.save(name)
    logs[rewinder].rewind("q2").chat(5)
    agent.save(rewinder)
    assert sorted(agent.turns("s1") + agent.turns("fork")) == pairs(1, 2, 3 if rewinder == "s1" else 4, 5)
