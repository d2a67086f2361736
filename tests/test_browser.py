"""Every view in Chromium, with axe-core, and the tab inside the real harness."""

import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.harness import open_workspace, send_prompt, web_harness
from tests.support.model import Reply
from tests.support.project import pairs, run
from tests.support.server import eventually

expect.set_options(timeout=20_000)


@pytest.fixture
def page(browser):
    """Fails the test on any console error, and on any request that leaves loopback."""
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.complaints = []
    page.on(
        "console",
        lambda message: message.type == "error" and page.complaints.append(f"{message.text} {message.location}"),
    )
    page.on("pageerror", lambda error: page.complaints.append(str(error)))
    local = ("http://127.0.0.1:", "http://localhost:", "data:", "blob:")
    page.on("request", lambda request: request.url.startswith(local) or page.complaints.append(request.url))
    yield page
    assert page.complaints == []


@pytest.fixture
def shop(server):
    shop = server.project().with_hub()
    shop.put("cache", *pairs(*range(25)), ("Which cache?", "We chose **SQLite**."))
    shop.note("MEMORY.md", "Prices are kept in cents.")
    shop.start("s1")
    shop.chat = shop.log().turn("My key is sk-" + "a1B2" * 8, "Noted.").chat(2)
    return shop


def visit(page, server, path="/sessions/s1/"):
    page.goto(server.link())
    page.goto(server.address["url"] + path)


def go(page, view):
    link = page.get_by_role("navigation").get_by_role("link", name=view, exact=True)
    link.press("Enter")
    expect(link).to_have_attribute("aria-current", "page")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def assert_accessible(page):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        violations = Axe().run(page, options={"iframes": False, "preload": False}).response["violations"]
        assert [(v["id"], v["nodes"][0]["html"]) for v in violations if v["impact"] in ("serious", "critical")] == []


def test_the_tab_shows_the_real_map_and_saves(page, server, shop):
    visit(page, server)
    expect(page.frame_locator("iframe").get_by_text("main").first).to_be_visible()
    expect(page.get_by_text("Save pending")).to_be_visible()
    button(page, "Save").click()
    expect(page.get_by_text("Saved just now, 2 exchanges, 1 secret masked")).to_be_visible()
    assert shop.questions() == ["My key is [masked secret]", "q2"]
    assert_accessible(page)

    page.frames[1].evaluate("window.notReloaded = true")
    go(page, "Notes")
    expect(page.locator("iframe")).to_be_hidden()
    go(page, "Map")
    expect(page.locator("iframe")).to_be_visible()
    assert page.frames[1].evaluate("window.notReloaded")


def test_the_header_creates_switches_moves_and_pauses(page, server, shop):
    visit(page, server, "/sessions/s1/notes/")
    button(page, "New checkpoint").click()
    page.get_by_label("Name").fill("Launch Day")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Current checkpoint")).to_have_value("launch-day")
    page.get_by_label("Current checkpoint").select_option("main")
    eventually(lambda: (shop.hub / "current").read_text() == "main\n")
    expect(page.locator("#current [selected]")).to_have_text("main")
    button(page, "Save to…").click()
    page.get_by_label("Move this session to").select_option("launch-day")
    button(page, "Save there").click()
    expect(page.locator("#toast")).to_contain_text("Saved to launch-day/")
    button(page, "Pause").click()
    expect(page.get_by_text("the workspace is paused")).to_be_visible()
    assert shop.start()["text"] == ""
    button(page, "Resume memory").click()
    expect(button(page, "Pause")).to_be_visible()

    button(page, "New checkpoint").click()
    page.get_by_label("Name").fill("main")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text("already exists")
    assert "409" in page.complaints.pop()
    page.complaints[:] = [complaint for complaint in page.complaints if "409" not in complaint]


def test_with_no_hub_one_click_makes_one(page, server):
    project = server.project()
    run("git", "init", "-q", project.path)
    project.start("s1")
    project.log().chat(1)
    visit(page, server)
    button(page, "Retry").click()
    assert_accessible(page)
    button(page, "Create a hub here").click()
    expect(page.frame_locator("iframe").get_by_text("main").first).to_be_visible()
    assert project.turns() == pairs(1)
    assert run("git", "status", "--porcelain", cwd=project.path) == project.git("status", "--porcelain") == ""


def test_checkpoints_can_be_read_skipped_and_brought_back(page, server, shop):
    visit(page, server, "/sessions/s1/checkpoints/")
    expect(page.get_by_text("next session gets it")).to_be_visible()
    assert_accessible(page)
    button(page, "Skip").click()
    expect(page.get_by_text("skipped")).to_be_visible()
    assert "SQLite" not in shop.start()["text"]
    page.get_by_role("link", name="q0").click()
    expect(page.get_by_text("a19")).to_be_visible()
    button(page, "Bring back").click()
    expect(button(page, "Skip")).to_be_visible()
    assert "SQLite" in shop.start()["text"]
    assert_accessible(page)


def test_this_session_follows_the_chat_and_leaves_exchanges_out(page, server, shop):
    shop.save()
    visit(page, server, "/sessions/s1/dialog/")
    expect(page.locator("mark")).to_have_text("[masked secret]")
    shop.chat.chat(3)
    expect(page.get_by_text("a3")).to_be_visible()
    button(page, "Leave out").nth(1).click()
    expect(button(page, "Put back")).to_be_visible()
    shop.save()
    assert shop.questions()[1:] == ["q3"]
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download transcript").click()
    assert ('"q3"' in (text := download.value.path().read_text()), '"q2"' in text) == (True, False)
    button(page, "Put back").click()
    eventually(lambda: shop.questions()[1:] == ["q2", "q3"])


def test_given_to_the_model_shows_the_exact_text_and_previews_the_next(page, server, shop):
    shop.put("newer", ("Tidy the inventory list.", "word " * 2000), stamp="2026-04-01_0900")
    given = shop.start("s1", reason="compact")["text"]
    visit(page, server, "/sessions/s1/given/")
    page.get_by_text("Exact text").first.click()
    assert page.locator("#receipts pre").text_content() == given
    page.get_by_label("Budget").fill("1000")
    page.get_by_label("Prompt", exact=True).fill("why sqlite")
    expect(page.locator("#preview")).to_contain_text("Matches the prompt.")
    assert_accessible(page)


def test_a_recalled_passage_can_be_kept_from_being_recalled_again(page, server, shop):
    shop.bury()
    shop.start("s1", reason="compact")
    visit(page, server, "/sessions/s1/given/")
    shop.prompt("Why did we choose SQLite for the cache?", "s1")
    page.locator("#receipts li li", has_text="We chose").get_by_role("button", name="Never recall").click()
    expect(page.locator("#muted")).to_contain_text("We chose")
    assert "We chose" not in shop.start(prompt="Why did we choose SQLite for the cache?")["text"]
    assert_accessible(page)
    page.locator("#muted").get_by_role("button", name="Allow again").click()
    expect(page.locator("#muted")).to_be_empty()


def test_a_held_summary_is_edited_and_accepted(page, server, shop):
    shop.save()
    shop.mh("rm", shop.ref(), "-x", "2")
    shop.tool("mh_save", summary="The model's words.")
    visit(page, server, "/sessions/s1/dialog/")
    page.get_by_label("The model wrote this summary").fill("My words.")
    shop.chat.chat(3).edit("src/app.py")
    expect(page.get_by_role("link", name="src/app.py")).to_be_visible()
    assert_accessible(page)
    button(page, "Accept summary").click()
    eventually(lambda: "My words." in shop.file().read_text())


def test_notes_warn_before_a_cut_and_show_a_conflict(page, server, shop):
    visit(page, server, "/sessions/s1/notes/")
    page.locator("#note").fill("word " * 4000)
    expect(page.locator("#fit")).to_contain_text("Cut project memory/MEMORY.md")
    page.locator("#note").fill("Mine.")
    path = shop.note("MEMORY.md", "Theirs.")
    button(page, "Save note").click()
    expect(page.get_by_label("On disk")).to_have_value("Theirs.")
    expect(page.locator("#note")).to_have_value("Mine.")
    assert_accessible(page)
    page.locator("#note").fill("Theirs. Mine.")
    button(page, "Overwrite the file with my text").click()
    expect(page.locator("#toast")).to_contain_text("Saved")
    assert path.read_text() == "Theirs. Mine."


def test_search_as_you_type_opens_at_the_exchange(page, server, shop):
    visit(page, server, "/sessions/s1/search/")
    page.get_by_role("searchbox").press_sequentially("sqli")
    expect(page.locator("mark")).to_have_text("SQLite")
    assert_accessible(page)
    page.locator("mark").click()
    expect(page.locator("#exchange-26 strong")).to_be_in_viewport()


def test_sync_pushes_when_pressed(page, server, shop, tmp_path):
    shop.save()
    visit(page, server, "/sessions/s1/sync/")
    expect(page.get_by_text("no remote")).to_be_visible()
    run("git", "init", "-q", "--bare", tmp_path / "remote.git")
    page.get_by_label("The remote's address").fill(str(tmp_path / "remote.git"))
    button(page, "Use this remote").click()
    expect(page.get_by_text("3 ahead, 0 behind")).to_be_visible()
    assert_accessible(page)
    button(page, "Sync now").click()
    expect(page.get_by_text("0 ahead, 0 behind")).to_be_visible()
    assert "q2" in run("git", "log", "-p", cwd=tmp_path / "remote.git")


def test_home_leads_a_new_user_to_connect_add_and_import(page, server):
    project = server.project("my shop").with_hub()
    project.log().turn("An old question", "a")
    visit(page, server, "/")
    expect(page.get_by_text("checks passed")).to_be_visible()
    assert_accessible(page)
    button(page, "Connect").click()
    expect(page.get_by_text("Next: start a session")).to_be_visible()
    page.get_by_label("Path of a project").fill(f'"{project.path}"')
    button(page, "Add workspace").click()
    expect(page.get_by_role("heading", name="my shop")).to_be_visible()
    page.goto(server.address["url"])
    button(page, "Import past sessions").click()
    expect(page.get_by_text("Saved: 1.")).to_be_visible()
    expect(page.get_by_role("link", name="An old question")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="中文").click()
    expect(page.get_by_role("heading", name="工作区")).to_be_visible()
    page.goto(server.address["url"] + "/admin/memorydash/configuration/")
    expect(page.get_by_text("每轮结束后保存", exact=True)).to_be_visible()


def test_memory_is_only_ever_text(page, server, shop):
    image = f"{server.address['url']}/loaded.png"
    text = f"walrus <script>window.ran = 1</script> <img src={image} onerror=ran=1> ![x]({image}) [x](javascript:ran=1)"
    shop.chat.turn(text, text).event("session/title", {"title": text, "source": {"kind": "user"}})
    shop.note("MEMORY.md", f"</textarea>{text}")
    shop.save()
    for path in (
        "/",
        *(
            f"/sessions/s1/{view}"
            for view in ("dialog/", "notes/", "given/", "search/?q=walrus", f"saved/?id={shop.ref()}")
        ),
    ):
        visit(page, server, path)
        assert "<script>window.ran" in page.locator("body").text_content()
        assert page.locator("img, body script, [href^=javascript]").count() == 0
        assert page.evaluate("window.ran") is None


def test_an_open_tab_keeps_its_map_and_recovers_from_a_dead_map_or_server(page, server, shop):
    server.configure(map_idle_time=4)
    visit(page, server)
    shown = page.frame_locator("iframe").get_by_text("main").first
    expect(shown).to_be_visible()
    [child] = server.maps()
    page.wait_for_timeout(6000)
    assert server.maps() == [child]

    before, port = page.locator("iframe").get_attribute("src"), server.port
    child.kill()
    expect(page.locator("iframe")).not_to_have_attribute("src", before)
    before = page.locator("iframe").get_attribute("src")
    server.kill()
    expect(page.locator("#toast")).to_contain_text("not answering")
    server.start(port)
    expect(page.locator("iframe")).not_to_have_attribute("src", before)
    expect(shown).to_be_visible()
    expect(page.locator("#toast")).to_be_empty()
    page.complaints.clear()  # of the refused connections


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_in_the_real_harness_a_deletion_in_the_map_is_kept(page, stopped_server, model, host):
    stopped_server.command("connect")
    shop = stopped_server.project().with_hub()
    with web_harness(shop.home, model) as link:
        open_workspace(page, link.replace("127.0.0.1", host), shop.path)
        for prompt in ("Delete me", "Keep me"):
            send_prompt(page, prompt)
            eventually(lambda prompt=prompt: prompt in shop.git("log", "-p"))
        page.get_by_role("tab", name="Memory").click()
        tab = page.frame_locator("iframe[title=Memory]")
        expect(tab.get_by_text("Saved just now, 2 exchanges")).to_be_visible()
        the_map = tab.frame_locator("iframe")
        the_map.locator("svg circle[fill*=accent]").click()
        the_map.locator("#menu").get_by_text("Open", exact=True).click()
        the_map.locator(".spreview").click()
        the_map.locator(".ex").get_by_role("button", name="delete…").first.click()
        the_map.get_by_role("button", name="delete exchange").click()
        eventually(lambda: "drop exchange" in shop.git("log", "-1") or page.wait_for_timeout(20))

        send_prompt(page, "And me")
        eventually(lambda: "And me" in shop.git("log", "-p"))
        [session] = model.requests
        assert shop.questions(session) == ["Keep me", "And me"]
        assert all(frame.url.startswith(f"http://{host}:") for frame in page.frames)
        page.emulate_media(color_scheme="dark")
        expect(tab.locator("html")).to_have_attribute("data-theme", "dark")
        page.close()


def test_in_the_real_harness_the_work_and_the_decisions_are_saved(page, stopped_server, model):
    if not shutil.which("bwrap"):
        pytest.skip("bubblewrap is not installed, and without it dsh runs no shell command")
    stopped_server.command("connect")
    shop = stopped_server.project().with_hub()
    options = [{"label": "SQLite"}, {"label": "Redis"}]
    todos = [{"content": "Write it", "status": "completed"}, {"content": "Expire entries", "status": "pending"}]
    calls = [
        ("ask_user_question", {"questions": [{"id": "store", "question": "Which store?", "options": options}]}),
        ("exit_plan_mode", {"plan": "# A cache\n\n1. Write cache.py"}),
        ("write", {"file_path": "cache.py", "content": "FILE_CONTENT = 1\n"}),
        ("edit", {"file_path": "cache.py", "old_string": "1", "new_string": "2"}),
        ("edit", {"file_path": "missing.py", "old_string": "a", "new_string": "b"}),
        ("bash", {"command": "cat cache.py", "description": "Show it"}),
        ("bash", {"command": "cat cache.py; ls nowhere", "description": "Fail"}),
        ("todo_write", {"todos": todos}),
    ]
    model.will(*(Reply(tool=name, arguments=arguments) for name, arguments in calls), "The cache is there.")
    with web_harness(shop.home, model) as link:
        open_workspace(page, link, shop.path)
        send_prompt(page, "/plan Add a cache.")
        page.get_by_text("SQLite", exact=True).click()
        button(page, "Submit").click()
        button(page, "Approve").click()
        eventually(lambda: "The cache is there." in shop.git("log", "-p") or page.wait_for_timeout(50))
        page.close()
    [session] = model.requests
    assert "FILE_CONTENT = 2" in model.sent(session)
    [(question, answer)] = shop.turns(session)
    assert (question, answer.split("\n")) == (
        "Add a cache.",
        [
            *("[asked] Which store?", "[user answered] SQLite", ""),
            *("[approved plan]", "# A cache", "", "1. Write cache.py", "", "The cache is there.", ""),
            *("[work]", "- Changed: `cache.py`"),
            "- Failed: `cat cache.py; ls nowhere` → ls: cannot access 'nowhere': No such file or directory",
            "- Todo: Expire entries",
        ],
    )
    shop.mh("edit", shop.ref(session), "-x", "1", "--user", "Edited.")
