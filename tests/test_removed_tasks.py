"""Claude Code changes one task at a time. The whole list is ours, so it must not carry a removed turn's words on."""

import pytest

from tests.support.project import pairs
from tests.test_rewinds import edit, exchange_id


def make(log, subject, number=None):
    task = {"task": {"id": number or subject}}
    return log.user(f"Plan {subject}").call("TaskCreate", {"subject": subject}, toolUseResult=task).assistant("Made.")


def listing(*todos):
    return "Made.\n\n[work]" + "".join(f"\n- Todo: {todo}" for todo in todos)


@pytest.fixture(params=["deleted", "left out"])
def remove_second(request, claude, person):
    def remove():
        if request.param == "deleted":
            claude.mh("rm", claude.ref(), "-x", "2")
        else:
            person.post("/sessions/s1/curate/", {"id": exchange_id(person, 2), "keep": "no"})

    return remove


def test_a_removed_turns_task_is_not_in_later_lists(claude, remove_second, lose):
    log = make(make(claude.log(), "Before"), "Hidden")
    claude.save()
    remove_second()
    lose()
    make(log, "After")
    claude.save()
    assert claude.turns() == [("Plan Before", listing("Before")), ("Plan After", listing("Before", "After"))]


def test_a_removed_turns_task_leaves_the_lists_that_were_saved(claude, remove_second):
    log = make(make(make(claude.log(), "Before"), "Hidden"), "After")
    claude.save()
    remove_second()
    log.chat(4)
    claude.save()
    assert claude.turns()[1:] == [("Plan After", listing("Before", "After")), *pairs(4)]


def test_leaving_a_turn_out_takes_its_task_at_once(claude, person):
    make(make(make(claude.log(), "Before"), "Hidden"), "After")
    claude.save()
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 2), "keep": "no"})
    assert "Hidden" not in claude.file().read_text()


def test_a_turn_that_is_put_back_brings_its_task_back(claude, person):
    make(make(make(claude.log(), "Before"), "Hidden"), "After")
    claude.save()
    saved = claude.turns()
    for keep in ("no", "yes"):
        person.post("/sessions/s1/curate/", {"id": exchange_id(person, 2), "keep": keep})
    assert claude.turns() == saved


def test_a_rewound_turns_task_is_not_in_later_lists(claude):
    make(make(claude.log().chat(1), "Hidden").rewind("Plan Hidden"), "After")
    claude.save()
    assert claude.turns()[-1] == ("Plan After", listing("After"))


def test_a_task_that_is_made_again_after_a_rewind_is_listed_once(claude):
    make(make(claude.log().chat(1), "Again").rewind("Plan Again"), "Again", number="2")
    claude.save()
    assert claude.turns()[-1] == ("Plan Again", listing("Again"))


def test_a_list_with_only_removed_tasks_says_that_none_is_open(claude, remove_second):
    log = make(make(claude.log(), "Before"), "Hidden")
    claude.save()
    remove_second()
    log.user("Finish").call("TaskUpdate", {"taskId": "Before", "status": "completed"})
    claude.save()
    assert claude.turns()[-1] == ("Finish", "[work]\n- Todo: none")


def test_a_turn_that_lost_a_task_can_still_be_rewound(claude, remove_second):
    log = make(make(make(claude.log(), "Before"), "Hidden"), "After")
    claude.save()
    remove_second()
    claude.save()
    log.rewind("Plan After").chat(4)
    claude.save()
    assert claude.turns() == [("Plan Before", listing("Before")), *pairs(4)]


def test_a_turn_that_lost_a_task_grows_in_one_piece(claude, remove_second):
    log = make(make(make(claude.log(), "Before"), "Hidden"), "After")
    claude.save()
    remove_second()
    claude.save()
    log.assistant("More.")
    claude.save()
    assert claude.turns()[-1][1] == "Made.\n\nMore.\n\n[work]\n- Todo: Before\n- Todo: After"


def test_a_persons_edit_of_a_list_stays(claude, remove_second):
    make(make(make(claude.log(), "Before"), "Hidden"), "After")
    claude.save()
    remove_second()
    edit(claude, "- Todo: After", "- Todo: Mine")
    claude.save()
    assert claude.turns()[-1] == ("Plan After", listing("Before", "Mine"))


def test_a_fork_lists_the_tasks_that_it_inherited(claude):
    log = make(claude.log(), "Before")
    claude.save()
    make(log.fork("fork"), "After")
    claude.save("fork")
    assert claude.turns("fork") == [("Plan After", listing("Before", "After"))]
