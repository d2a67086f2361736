"""What a session is given at its start, with default settings."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from memoryhub.load import estimate_tokens

from memorydash.giving.briefing import ADVICE
from memorydash.giving.notes import INTRODUCTION


def kinds(answer):
    return {source["kind"] for source in answer["sources"]}


def handoff(answer):
    return answer["text"].replace(f"\n\n{ADVICE}", "").split("\n\nBriefing: ")[1].split("\n\n")[0]


@pytest.fixture
def shop(project):
    project.put("cache", ("Which store should hold the cache?", "We chose SQLite, since it needs no daemon."))
    project.bury()
    log = project.log("last").turn("Add partial refunds to the checkout.", "Let me look at the code.")
    log.edit("src/refunds.py").todos("Refund the tax too").assistant("Partial refunds work, apart from tax.")
    log.turn("thanks", "You are welcome.").titled("Partial refunds")
    project.save("last")
    return project


def test_the_handoff_has_the_last_real_request_with_its_outcome_files_and_todos(shop):
    assert handoff(shop.start(prompt="hey")).split("\n")[1:] == [
        " Request: Add partial refunds to the checkout.",
        " Outcome: Partial refunds work, apart from tax.",
        " Last request: thanks",
        " Outcome: You are welcome.",
        " Changed: src/refunds.py",
        " Open todos: Refund the tax too",
    ]


def test_a_greeting_gets_a_short_briefing_that_lists_recent_sessions(shop):
    answer = shop.start(prompt="hey")
    assert (kinds(answer), answer["tokens"] < 600) == ({"briefing"}, True)
    assert '\n- 2026-06-01, "Tidy the inventory list, part 11.": main/2026-06-01_0900_filler11.md' in answer["text"]


def test_a_session_that_only_said_hello_is_not_where_work_stopped(shop):
    shop.log("hello").turn("hi", "Hello! What shall we do?")
    shop.save("hello")
    assert "Partial refunds" in handoff(shop.start())


def test_the_first_prompt_recalls_from_the_whole_hub(shop):
    shop.mh("checkpoint", "next")
    assert "needs no daemon" in shop.start(prompt="Why did we choose SQLite for the cache?")["text"]


def test_a_new_checkpoint_inherits_the_last_handoff(shop):
    shop.mh("checkpoint", "next")
    assert "Refund the tax too" in handoff(shop.start())


def test_each_worktree_gets_its_own_handoff_with_the_other_labelled(shop):
    tree = shop.worktree("feature/login")
    assert "no recent work is saved for branch feature/login" in handoff(tree.start())
    tree.log("login").turn("Build the login form with passkeys.", "The form is there.")
    tree.save("login")
    assert "passkeys" in handoff(tree.start())
    assert "Partial refunds" in handoff(shop.start())
    assert ", branch feature/login: main/" in shop.start()["text"]


def test_a_skipped_session_is_nowhere_in_the_briefing(shop):
    shop.mh("skip", shop.ref("last"))
    assert "efund" not in shop.start(prompt="How do partial refunds work in the checkout?")["text"]


def test_summaries_are_given_whole_where_they_fit(shop):
    for name, summary in (("long", "Too long. " * 3000), ("short", "The goal.\n\n- A decision.")):
        shop.log(name, clock=1_700_000_000).chat(1)
        shop.tool("mh_save", name, summary=summary)
    text = shop.start()["text"]
    assert ("The goal.\n\n- A decision." in text, "Too long. " * 20 in text) == (True, False)


def test_loaded_checkpoints_that_fit_are_given_whole_and_once(project):
    path = project.put("cache", ("Which store should hold the cache?", "We chose SQLite."))
    answer = project.start(prompt="Which store holds the cache?")
    assert path.read_text() in answer["text"]
    assert (answer["text"].count("We chose SQLite."), kinds(answer)) == (1, {"briefing", "recent"})


def test_notes_come_first_as_standing_notes(shop):
    shop.note("MEMORY.md", "Prices are whole cents.")
    text = shop.start(prompt="Are prices whole cents?")["text"]
    assert text.index(INTRODUCTION) < text.index("whole cents") < text.index("Briefing:")
    assert text.count("Prices are whole cents.") == 1


@pytest.mark.parametrize("has_hub", [True, False])
def test_an_older_note_can_be_recalled_and_found(new_project, has_hub):
    project = new_project(hub=has_hub)
    project.note("2026-01-01.md", "The staging database moved to port 7311.")
    project.note("topics/deploy.MD", "Deploys go through the walrus gateway.", shared=True)
    assert "7311" in project.start(prompt="Which port is the staging database on?")["text"]
    assert "global memory/topics/deploy.MD" in project.search("walrus")


def test_a_note_that_links_out_of_the_project_is_not_indexed(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.md").write_text("The walrus is outside.")
    folder = project.note("MEMORY.md", "Rule.").parent
    (folder / "link.md").symlink_to(tmp_path / "outside/secret.md")
    (folder / "linked").symlink_to(tmp_path / "outside")
    assert project.search("walrus").startswith("No saved session")


@pytest.mark.parametrize(("chosen", "window", "most"), [(6000, 0, 6000), (6000, 20_000, 1000), (5000, 20_000, 5000)])
def test_only_the_default_budget_shrinks_with_the_window(project, configure, chosen, window, most):
    configure(checkpoint_budget=chosen)
    project.put("x", ("Which store should hold the cache?", "abc " * (most - 300)))
    assert "recent" in kinds(project.start(window=window))
    project.put("x", ("Which store should hold the cache?", "abc " * most))
    assert "recent" not in kinds(project.start(window=window))


def test_no_budget_is_exceeded(project):
    rng = random.Random(5)
    for n in range(12):
        log = project.log(f"s{n}")
        for k in range(4):
            log.turn(
                f"Feed the {rng.choice(['walrus', 'otter'])} {n}x{k} now",
                rng.choice(["fish ", "汉字"]) * rng.randrange(400),
            )
            log.edit(f"src/{n}.py").todos("汉字" * rng.randrange(90))
        project.tool("mh_save", f"s{n}", **({"summary": "Fed. " * rng.randrange(1, 300)} if n % 3 == 0 else {}))
    log.compact()

    @settings(max_examples=120)
    @given(
        st.integers(0, 900) | st.integers(0, 22_000),
        st.sampled_from(["", "feed the walrus fish"]),
        st.sampled_from(["next", "s11"]),
    )
    def holds(budget, prompt, session):
        answer = project.start(session, budget=budget, prompt=prompt, reason="compact")
        assert answer["tokens"] <= budget
        assert not answer["text"] or answer["tokens"] == estimate_tokens(answer["text"])

    holds()


def test_after_compaction_the_sessions_own_earlier_turns_come_first(shop):
    log = shop.log().turn("Which port does the SQLite cache exporter use?", "The exporter listens on 7311.")
    log.todos("Document the exporter").chat(2).compact().turn("And the exporter's retries?", "STILL-VISIBLE three.")
    shop.save()
    text = shop.start("s1", reason="compact", prompt="What did we say about the SQLite cache exporter?")["text"]
    assert text.index("Document the exporter") < text.index("listens on 7311") < text.index("needs no daemon")
    assert "STILL-VISIBLE" not in text


def test_the_checkpoints_view_says_what_the_next_session_gets_of_each(shop, person):
    page = person.get("/sessions/last/checkpoints/").text
    assert [page.count(tag) for tag in ("is told where it stopped", "gets its title", "gets it<")] == [1, 10, 0]
