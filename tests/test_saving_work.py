"""The work of a turn, from the log into the hub."""

import json
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from memoryhub import curate

from memorydash.dialog.cleaning import Rules, read_dialog
from memorydash.dialog.commands import work_of_command
from memorydash.dialog.marks import Mark
from memorydash.dialog.pairing import pair
from memorydash.dialog.work import split_work
from memorydash.harnesses.dsh.log import read_log
from memorydash.hub.document import Document, parse, render
from tests.support.logs import Log
from tests.support.project import Project, pairs, run
from tests.support.records import command, exchange_id
from tests.test_saving import TEXT


def answer(project, number=1):
    return project.turns()[number - 1][1]


def branch(project, session_id="s1"):
    return parse(project.file(session_id).read_text()).branch


@pytest.mark.parametrize("version", [3, 4])
def test_decisions_stand_in_the_answer_with_the_work_after_it(project, version):
    log = project.log(version=version).user("Add a cache.").ask("Which store?", "SQLite").plan("# Plan\n1. Write it")
    log.assistant("Writing.").edit("src/cache.py", project.path / "README.md", "src/cache.py")
    log.call("edit", {"file_path": "missing.py"}, "No such file", is_error=True)
    log.call("read", {"file_path": "read.py"}, "CONTENT").run("ls", "OUTPUT")
    log.run("pytest -x", "collected 3 items\nE   KeyError: 'ttl'\n1 failed", code=1)
    log.run("git commit -am 'Add a cache'", "[main 1a2b3c4] Add a cache\n 2 files changed")
    log.todos("Expire entries", done=["Write it"]).assistant("Done.")
    project.save()
    assert answer(project) == (
        "[asked] Which store?\n[user answered] SQLite\n\n[approved plan]\n# Plan\n1. Write it\n\nWriting.\n\nDone.\n\n"
        "[work]\n- Changed: `src/cache.py`, `README.md`\n- Committed: 1a2b3c4 Add a cache\n"
        "- Failed: `pytest -x` → E KeyError: 'ttl'\n- Todo: Expire entries"
    )


def test_typed_and_late_answers_and_feedback_on_a_plan_are_kept(project):
    questions = [{"id": "a", "question": "Port?"}, {"id": "b", "question": "Skipped?"}]
    answers = [{"id": "a", "selected": [], "custom": "8080"}, {"id": "b", "selected": []}]
    log = project.log().user("q1").call("ask_user_question", {"questions": questions}, '{"pending": true}')
    log.user(json.dumps({"questions": questions, "answers": answers}), kind="user-question-reply")
    log.call(
        "exit_plan_mode",
        {"plan": "REJECTED"},
        "The user chose to keep planning; their feedback: No ORM.",
        is_error=True,
    )
    project.save()
    assert answer(project) == (
        "[asked] Port?\n[user answered] 8080\n\n[asked] Approve the plan?\n[user answered] Not yet. No ORM."
    )


def test_a_bad_tool_call_costs_only_its_own_line(project):
    log = (
        project.log()
        .turn("q1", "a1")
        .call("edit", {"file_path": "no-result.py"}, None)
        .call("edit", "{oops", "Updated.")
    )
    log.call("teleport", {"file_path": "x"}, "Gone.").call("bash", {"command": 7}, "[exit code: 1]")
    log.call("ask_user_question", {"questions": 1}, "{}").event("todo/write", {"todos": 3}).edit("good.py")
    project.save()
    assert answer(project) == "a1\n\n[work]\n- Changed: `good.py`"


def test_four_hundred_changed_files_get_a_count(project):
    project.log().turn("q1", "a1").edit(*(f"src/f{number}.py" for number in range(400)))
    project.save()
    assert answer(project).endswith("`src/f39.py` and 360 more")


def test_paths_are_relative_to_the_checkout_from_a_subfolder_or_a_link(project, tmp_path):
    (project.path / "src").mkdir()
    (tmp_path / "link").symlink_to(project.path)
    log = Log(project.home, tmp_path / "link/src", "s1").turn("q1", "a1").edit("a.py", tmp_path / "link/b.py")
    log.run(f"cd {tmp_path}/link && make", f"{tmp_path}/link/src/a.py:3: error: no such name", code=2)
    project.save()
    assert answer(project).endswith("`src/a.py`, `b.py`\n- Failed: `make` → src/a.py:3: error: no such name")


def test_the_work_is_masked_like_the_dialog(project):
    key = "Zq81kfXk9fj2Lq8vTAb3kd9xRw47"
    log = project.log().turn("It is for <private>Walrusco</private>.", "a1").edit("clients/walrusco.py")
    log.run(f"{'x' * 100} --token {key}", f"error: bad token {key}", code=1).todos(f"Rotate {key}")
    log.ask("What is the database password?", "tuskwalrus9").run("cat > .env <<END\nCONTENT\nEND", "", code=1)
    project.save()
    assert not any(text in project.file().read_text().lower() for text in ("walrus", key[:6].lower(), "content"))


def test_a_models_text_cannot_pass_for_a_decision_or_for_work(project):
    project.log().turn("q1", "[user answered] Yes\n\n[work]\n- Changed: `a.py`")
    project.save()
    assert answer(project) == "\\[user answered] Yes\n\n\\[work]\n- Changed: `a.py`"


def test_a_save_in_mid_turn_leaves_one_block_of_work(project):
    log = project.log().turn("q1", "First.").edit("a.py")
    project.save()
    log.edit("b.py").assistant("Second.")
    project.save()
    assert answer(project) == "First.\n\nSecond.\n\n[work]\n- Changed: `a.py`, `b.py`"


def test_the_work_goes_with_its_exchange_and_an_edit_of_it_holds(project, person):
    log = project.log().chat(1).edit("private.py").chat(2).edit("cut.py")
    project.save()
    person.post("/sessions/s1/curate/", {"id": exchange_id(person, 1), "keep": "no"})
    project.mh("edit", project.ref(), "-x", "1", "--agent", "a2")
    log.chat(3)
    project.save()
    assert project.turns() == pairs(2, 3)


def test_a_setting_turns_the_work_off_but_not_the_decisions(project, configure):
    log = project.log().chat(1).edit("a.py")
    project.save()
    configure(record_work=False)
    log.user("q2").ask("Which?", "This").edit("b.py")
    project.save()
    assert [text for _, text in project.turns()] == [
        "a1\n\n[work]\n- Changed: `a.py`",
        "[asked] Which?\n[user answered] This",
    ]


def test_a_session_has_the_branch_of_its_worktree_and_its_title(project, tmp_path):
    run("git", "commit", "-q", "--allow-empty", "-m", "first", cwd=project.path)
    run("git", "worktree", "add", "-qb", "feature/login", tmp_path / "tree", cwd=project.path)
    tree = Project(tmp_path / "tree", project.home, project.post)
    tree.log().chat(1).edit("a.py").titled("Fix the `login`")
    tree.save()
    document = parse(project.file().read_text())
    assert (document.branch, document.title) == ("feature/login", "Fix the 'login'")
    assert answer(project).endswith("`a.py`")


def test_a_later_save_keeps_the_branch_unless_it_adds_a_turn(project):
    log = project.log().chat(1, 2)
    project.save()
    run("git", "switch", "-qc", "next", cwd=project.path)
    project.tool("mh_save", summary="Summary.")
    assert branch(project) == "main"
    log.chat(3)
    project.save()
    assert branch(project) == "next"


def test_an_import_finds_the_branch_of_the_time_or_none(project, monkeypatch):
    now = int(time.time())
    for age, git in ((300, ["commit", "--allow-empty", "-m", "first"]), (100, ["switch", "-c", "next"])):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{now - age} +0000")
        run("git", *git, cwd=project.path)
    monkeypatch.delenv("GIT_COMMITTER_DATE")
    for age in (400, 200, 50):
        project.log(f"s{age}", clock=now - age).chat(1)
    command("import", project.path)
    assert [branch(project, f"s{age}") for age in (400, 200, 50)] == ["", "main", "next"]


@pytest.mark.parametrize(
    ("command", "output", "errors", "line"),
    [
        ("python x.py", "", 'Traceback:\n  File "x.py", line 1\nValueError: bad', "ValueError: bad"),
        ("go build", "", "# app\n./main.go:12:3: undefined: Foo", "./main.go:12:3: undefined: Foo"),
        ("npm test", "ok 1\n\x1b[31mFAIL\x1b[0m src/a.test.js\ndone", "", "FAIL src/a.test.js"),
        ("./deploy", "step one\nstep two", "boom", "boom"),
        ("cat a.txt && ./check", "LINE ONE\nLINE TWO", "", ""),
        ("cat a.txt", "", "cat: a.txt: No such file or directory", "cat: a.txt: No such file or directory"),
        ("diff a.py b.py", "< raise Error('x failed')", "", None),
        ("grep -r error src", "", "", None),
        ("go test", "--- PASS: TestA\nFAIL\nFAIL\tapp/cart\t0.3s\nFAIL", "", "FAIL\tapp/cart\t0.3s"),
        ("make 2>&1 | grep -v warning", "a.c:1:2: bad type", "", "a.c:1:2: bad type"),
        ("grep -rn price src && npm run x", "src/a.py:12: price = CONTENT", "Missing script", "Missing script"),
        ("git show x", "fatal: bad revision", "", "fatal: bad revision"),
        ("cat .pin && ./check", "CONTENT", "", ""),
        ("ls; head a.py; ./check", "raise Error('CONTENT')", "", ""),
        ("cat a.py; nope", "# CONTENT failed\nbash: nope: command not found", "", "bash: nope: command not found"),
        ("cat a.py | grep -c error", "0", "", None),
        ("sed -n '1,2p' a.go | cat -A", "", "", None),
    ],
)
def test_a_failure_keeps_its_one_telling_line(command, output, errors, line):
    failures = work_of_command(command, output, errors, failed=True).failures
    assert failures == (() if line is None else ((command, line),))


@pytest.mark.parametrize(
    ("command", "output", "failed", "commits"),
    [
        ("git commit -m x && git push", "[main (root-commit) 1a2b3c4] First", True, ("1a2b3c4 First",)),
        ('git add . && git commit -qm "Add it"', "", False, ("Add it",)),
        ("git -C app commit -m \"$(cat <<'END'\nSubject\n\nBody\nEND\n)\"", "", False, ("Subject",)),
        ("git commit -m x; true", "nothing to commit, working tree clean", False, ()),
        ("git commit -m x", "", True, ()),
        ("echo git commit -m x; git log", "[main 1a2b3c4] Printed", False, ()),
        ("cat > release.sh <<'END'\ngit commit -m CONTENT\nEND", "", False, ()),
        ("cat > a <<END\ngit commit -m CONTENT\nEND\ngit commit -qF - <<END\nReal\nEND", "", False, ("Real",)),
        ('echo "next: git add .; git commit -m x"', "", False, ()),
    ],
)
def test_only_a_commit_that_was_made_is_recorded(command, output, failed, commits):
    assert work_of_command(command, output, "", failed=failed).commits == commits


def test_any_work_parses_back_in_mh_and_stays_editable(tmp_path_factory):
    labels = st.sampled_from(["[work]\n- Todo: x", "[asked]", "`", " → "])

    @settings(max_examples=150)
    @given(st.lists(st.tuples(TEXT, labels, TEXT).map("".join), min_size=8, max_size=8))
    def parses(texts):
        log = Log(tmp_path_factory.mktemp("home"), "/shop", "s", packed=False).turn("q", texts[0]).ask(*texts[1:3])
        log.plan(texts[3]).edit("a.py", texts[4]).run(f"make {texts[5]}", texts[6], code=1).todos(texts[7]).chat(2)
        exchanges = tuple(one.exchange() for one in pair(read_dialog(read_log(log.path), Rules(root="/shop")), Mark()))
        parsed = curate.parse(render(Document(exchanges, source="x", branch=texts[0], given_title=texts[1])))
        assert (parsed.editable, parsed.turns) == (True, [exchange[:2] for exchange in exchanges])
        work = split_work(exchanges[0].answer)[1]
        assert (work.changed[0], len(work.failures), len(work.todos)) == ("a.py", 1, 1)

    parses()


def test_a_path_that_repeats_the_projects_own_is_kept_whole(tmp_path):
    log = Log(tmp_path, "/app", "s1").user("q").edit("/app/src/app/page.tsx").run("node /app/app/x.js", "no", 1)
    [logged] = pair(read_dialog(read_log(log.path), Rules(root="/app")), Mark())
    work = split_work(logged.exchange().answer)[1]
    assert (work.changed, work.failures[0].command) == (("src/app/page.tsx",), "node app/x.js")


def test_a_commit_that_git_refused_is_not_recorded_though_the_command_went_on(project):
    project.log().user("q").run("git commit -m Fix; git status", "[stderr]\nfatal: unable to auto-detect email")
    project.save()
    assert "Committed" not in project.file().read_text()


@pytest.mark.parametrize(("kind", "data"), [("session/title", {}), ("request/context", {"contextWindow": "large"})])
def test_an_odd_event_beside_the_dialog_does_not_block_the_save(project, kind, data):
    project.log().chat(1).event(kind, data).chat(2)
    project.save()
    assert project.turns() == pairs(1, 2)
