"""Session start with "Recent sessions: whole", which gives what `mh load` would."""

import json
import os
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from memoryhub.load import DEFAULT_BUDGET, estimate_tokens

from memorydash.giving.receipts import sources_of
from memorydash.models import Receipt
from tests.support.make_hub import make_hub
from tests.support.project import run

NO_BUDGET = 10**9


@pytest.fixture(autouse=True)
def whole(configure):
    configure(recent_sessions="whole", checkpoint_budget=DEFAULT_BUDGET, recall_scope="loaded")


def labels(answer):
    return [source["label"] for source in answer["sources"]]


@pytest.mark.parametrize("seed", range(3))
def test_with_no_budget_the_sessions_are_those_of_mh_load(new_project, seed):
    project, rng = new_project(hub=False), random.Random(seed)
    make_hub(project.path, 6, 30, kb=1, seed=seed, cjk=0.3)
    names = [row["checkpoint"] for row in json.loads(project.mh("list", "--json"))]
    for leaf in ("one", "two", "three"):
        names.append(
            json.loads(project.mh("checkpoint", leaf, "--under", rng.choice(names[-4:]), "--json"))["checkpoint"]
        )
        project.put(leaf, ("q", "a"), checkpoint=leaf)
        project.put("same-name", ("q", leaf), checkpoint=leaf)
    for _ in range(2):
        project.mh("link", *rng.sample(names, 2))
    for session in rng.sample(json.loads(project.mh("load", "--all", "--json", *names))["sessions"], 4):
        project.mh("skip", session["id"])

    for name in (names[0], *names[-3:]):
        project.mh("goto", name)
        theirs, ours = json.loads(project.mh("load", "--all", "--json"))["sessions"], project.start(budget=NO_BUDGET)
        assert labels(ours) == [session["id"] for session in theirs]
        assert all(session["body"] in ours["text"] for session in theirs)
        assert all(a["tokens"] == b["tokens"] for a, b in zip(ours["sources"], theirs, strict=True))
    for flag, arguments in (("--tree", {"tree": True}), ("--no-links", {"links": False})):
        theirs = json.loads(project.mh("load", "--all", "--json", flag, names[-2]))["sessions"]
        context = project.tool("mh_load", checkpoints=[names[-2]], **arguments)["context"]
        assert [line.split()[3] for line in context.split("\n") if line.startswith("<!-- mh session")] == [
            s["id"] for s in theirs
        ]


def test_one_huge_session_gives_its_newest_exchanges(project):
    project.put("huge", *((f"Question {n}?", f"Answer {n}. " + "word " * 200) for n in range(85)))
    answer = project.start()
    assert 19_500 < estimate_tokens(answer["text"]) <= 20_000
    assert "Answer 84." in answer["text"]
    assert "Answer 0." not in answer["text"]
    assert "mh_search" in answer["text"]


def test_one_huge_exchange_is_cut(project):
    project.put("huge", ("The question?", "字" * 30_000 + " The conclusion."))
    text = project.start()["text"]
    assert estimate_tokens(text) <= 20_000
    assert "The question?" in text
    assert "The conclusion." in text


def test_the_budget_holds_with_5000_sessions_in_one_checkpoint(project):
    for n in range(5000):
        project.put(f"s{n:04}", (f"q{n}", "word " * 40))
    answer = project.start()
    assert 19_500 < answer["tokens"] == estimate_tokens(answer["text"]) <= 20_000
    assert labels(answer)[-1].endswith("s4999.md")
    assert labels(answer) == sorted(labels(answer))


def test_no_budget_is_exceeded_and_nothing_comes_twice(project):
    rng = random.Random(5)
    for n in range(12):
        turns = [
            (f"ID{n}x{k}; {rng.choice(['walrus', 'otter'])}", rng.choice(["word ", "汉字"]) * rng.randrange(700))
            for k in range(4)
        ]
        project.put(f"s{n:02}", *turns)

    @settings(max_examples=120)
    @given(st.integers(0, 22_000), st.sampled_from(["", "walrus"]))
    def holds(budget, prompt):
        answer = project.start(budget=budget, prompt=prompt)
        assert answer["tokens"] <= budget
        assert not answer["text"] or answer["tokens"] == estimate_tokens(answer["text"])
        # The first question is also the title.
        assert all(answer["text"].count(f"ID{n}x{k};") <= 1 + (k == 0) for n in range(12) for k in range(4))

    holds()


def test_a_session_is_not_given_its_own_save_nor_anything_twice_on_resume(project):
    project.put("earlier", ("Earlier?", "Yes."))
    project.log().turn("OWN", "a")
    project.save()
    assert "Earlier?" in project.start("s1", reason="resume")["text"]
    assert project.start("s1", reason="resume")["text"] == ""
    text = project.start("s1", reason="compact")["text"]
    assert "Earlier?" in text
    assert "OWN" not in text


def test_a_subagent_gets_notes_only_and_a_paused_workspace_nothing(project, configure, set_paused):
    project.note("MEMORY.md", "Rule.")
    project.put("earlier", ("q", "a"))
    assert [source["kind"] for source in project.start(subagent=True)["sources"]] == ["notes"]
    set_paused(project, True)
    assert project.start()["text"] == ""


def test_a_workspace_overrides_the_configuration(new_project, configure):
    one, other = new_project("one"), new_project("other")
    for project in (one, other):
        project.put("earlier", ("q", "a"))
    configure(load_at_start=False)
    configure(one, load_at_start=True)
    assert (bool(one.start()["text"]), bool(other.start()["text"])) == (True, False)
    configure(one, checkpoint_budget=0)
    assert one.start()["text"] == ""


@pytest.mark.parametrize(
    ("file", "text", "cause", "still_loads"),
    [
        ("links.toml", "links = [[", "links.toml", True),
        ("links.toml", "links = 7", "links.toml", True),
        ("skip.toml", "skip = [", "skip.toml", False),
        ("current", "", "no current checkpoint", False),
        ("current", "gone", "gone", False),
    ],
)
def test_a_broken_hub_costs_only_itself(project, file, text, cause, still_loads):
    project.note("MEMORY.md", "Rule.")
    project.put("earlier", ("Earlier?", "a"))
    (project.hub / file).write_text(text)
    answer = project.start()
    assert "Rule." in answer["text"]
    assert ("Earlier?" in answer["text"]) == still_loads
    assert cause in " ".join(answer["notices"])
    assert (project.hub / file).read_text() == text


def test_without_git_memory_still_loads_and_a_notice_says_so(stopped_server):
    project = stopped_server.project().with_hub()
    project.note("MEMORY.md", "Rule.")
    stopped_server.start(PATH=str(project.path))
    answer = project.start()
    assert "Rule." in answer["text"]
    assert "git is not installed" in answer["notices"][0]
    project.log().chat(1)
    assert "git is not installed" in project.refused("/hooks/turn-end")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_hand_edited_hub_files_read_like_clean_ones(project, encoding):
    project.mh("checkpoint", "发布")
    project.mh("link", "main", "发布")
    project.put("kept", ("价格是多少？", "价格以分为单位。"))
    project.put("skipped", ("q", "a"))
    project.mh("skip", "main/2026-03-01_0900_skipped.md")
    clean = project.start()
    for path in (*project.files(), *project.hub.glob("*.toml"), project.hub / "current"):
        path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert project.start() == clean
    assert labels(clean) == ["main/2026-03-01_0900_kept.md"]


def test_letter_case_in_the_hub_is_understood_or_named(project):
    path = project.put("kept", ("q", "a"))
    (project.hub / "current").write_text("Main")
    assert len(labels(project.start())) == 1
    path.rename(path.with_suffix(".MD"))
    assert "kept.MD" in project.start()["notices"][0]


def test_every_kind_of_change_shows_in_the_next_answer(project, tmp_path):
    """Each of these moves different stamps, and the start and the search have different caches."""

    def seen():
        found = project.search("alpha bravo delta gamma omega sigma")
        words = ("alpha", "bravo", "delta", "gamma", "omega", "sigma")
        given = project.start()["text"]
        return [word for word in words if word in given], [word for word in words if word in found]

    path = project.put("x", ("q", "alpha"))
    assert seen() == (["alpha"], ["alpha"])
    before = path.stat()
    path.write_text(path.read_text().replace("alpha", "bravo"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert seen() == (["bravo"], ["bravo"])
    project.mh("checkpoint", "other")
    assert seen() == ([], ["bravo"])
    project.mh("link", "main", "other")
    project.mh("edit", f"main/{path.name}", "-x", "1", "--agent", "delta")
    assert seen() == (["delta"], ["delta"])
    project.git("revert", "--no-edit", "HEAD")
    assert seen() == (["bravo"], ["bravo"])
    project.mh("unlink", "main", "other")
    assert seen() == ([], ["bravo"])
    project.mh("goto", "main")
    project.mh("checkpoint", "part", "--under", "main")
    project.put("y", ("q", "gamma"), checkpoint="part")
    assert seen() == (["bravo", "gamma"], ["bravo", "gamma"])
    project.mh("skip", f"main/{path.name}")
    assert seen() == (["gamma"], ["gamma"])

    run("git", "clone", "-q", project.hub, tmp_path / "clone")
    [theirs] = (tmp_path / "clone").glob("checkpoints/**/*_y.md")
    theirs.write_text(theirs.read_text().replace("gamma", "omega"))
    run("git", "commit", "-qam", "theirs", cwd=tmp_path / "clone")
    project.git("remote", "add", "origin", tmp_path / "clone")
    project.git("pull", "-q", "origin", "main")
    project.git("gc", "-q")
    assert seen() == (["omega"], ["omega"])
    project.mh("rename", "main", "renamed")
    path = project.put("z", ("q", "sigma"), checkpoint="renamed")
    assert seen() == (["omega", "sigma"], ["omega", "sigma"])
    path.unlink()
    assert seen() == (["omega"], ["omega"])


def test_a_receipt_names_the_passages_by_their_content(project):
    path = project.put("x", ("Walrus?", "Tusks."))
    project.start("one")
    path.unlink()
    project.put("renamed", ("Otter?", "Whiskers."), ("Walrus?", "Tusks."))
    project.start("two")
    one, two = (sources_of(Receipt.objects.get(session=name).sources)[0].passages for name in ("one", "two"))
    assert set(one) < set(two)
    assert one
