import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memorydash.search import index, origins
from tests.support.make_hub import NEEDLE, make_hub

# Model-written engineering notes.
NOTES = {
    "cache": ("Which store should hold the cache?", "We chose SQLite, since it needs no daemon."),
    "lookup": ("The profile page is slow.", "`getUserById` ran once per row, so it is now batched."),
    "models": ("Where do orders live?", "In src/app/models.py, next to `get_user`."),
    "refund": ("退款的规则是怎样的？", "超过三十天的订单不能退款，需要人工审核。"),
    "mixed": ("部署失败了", "原因是Docker镜像太大，已经改用alpine。"),
    "webhook": ("Stripe webhooks arrive twice.", "They are deduplicated by event id, with a 24-hour retention."),
    "auth": ("How does authentication work?", "Sessions are cookies; the mobile client uses refresh tokens."),
}


@pytest.fixture
def notes(project):
    for name, turn in NOTES.items():
        project.put(name, turn, stamp="2026-01-05_0900")
    for n in range(12):
        project.put(f"recent{n:02}", (f"Tidy the user list, part {n}.", "Sorted by id in the app. " * 60))
    return project


def recalled(project, prompt, **body):
    answer = project.start(prompt=prompt, budget=2000, **body)
    return [source["label"].rpartition("_")[2][:-3] for source in answer["sources"] if source["kind"] == "recalled"]


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("审核", "refund"),
        ("why did we pick sqlite", "cache"),
        ("what was chosen", "cache"),
        ("getUserById", "lookup"),
        ("get_user_by_id", "lookup"),
        ("get_user", "models"),
        ("src/app/models.py", "models"),
        ("models.py", "models"),
        ("docker 镜像", "mixed"),
        ("deduplicating webhook", "webhook"),
        ("auth", "auth"),
    ],
)
def test_the_best_session_comes_first(notes, query, best):
    assert notes.search(query).startswith(f"1. main/2026-01-05_0900_{best}.md (2026-01-05, ")


def test_the_words_of_an_identifier_find_it(project):
    project.put("lookup", NOTES["lookup"])
    assert "`getUserById` ran once" in project.search("user by id")


def test_boilerplate_never_matches_skips_are_marked_and_the_limit_holds(notes):
    assert notes.search("Pure dialog extracted, internal reasoning, Agent").startswith("No saved session")
    notes.mh("skip", "main/2026-01-05_0900_cache.md")
    assert "skipped)" in notes.search("sqlite")
    assert (notes.search("tidy").count("tokens)"), notes.search("tidy", limit=3).count("tokens)")) == (10, 3)


@pytest.mark.parametrize(
    "query",
    ["a:b", '"x', "(y", "AND", "-x", "--help", "", " ", "*", "NEAR(a b)", "\0\ud800", "x " * 9000],
    ids=range(12),
)
def test_no_query_is_a_syntax_error(notes, query):
    assert notes.search(query).startswith(("1. ", "No saved session", "Give some words"))


def test_any_text_can_be_saved_and_searched_for(project):
    @settings(max_examples=100)
    @given(st.text(max_size=30))
    def finds(text):
        project.put("x", (f"{text} walrus", "a"))
        assert project.search(f"{text} walrus").startswith("1. ")

    finds()


def test_a_deleted_hit_is_gone_from_the_next_search(notes):
    assert "cache.md" in notes.search("sqlite")
    assert "webhook.md" in notes.search("stripe")
    notes.mh("rm", "main/2026-01-05_0900_cache.md")
    next(path for path in notes.files() if "webhook" in path.name).unlink()
    assert notes.search("sqlite stripe").startswith("No saved session")


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk" * 999, lambda data: data[:5000] + b"\xff" * (len(data) - 5000)]
)
def test_a_corrupt_index_is_rebuilt(notes, damage):
    before = notes.search("sqlite")
    built = index.index_of(notes.hub)
    built.close()
    built.path.write_bytes(damage(built.path.read_bytes()))
    assert notes.search("sqlite") == before


def test_a_restart_reads_no_file_again(notes, monkeypatch):
    before = notes.search("sqlite")
    notes.search("sqlite")  # files written just now are indexed twice, as their stamps cannot be trusted yet
    index.index_of(notes.hub).close()
    monkeypatch.delattr(origins, "read_bytes")
    assert notes.search("sqlite") == before


@pytest.mark.parametrize(
    ("prompt", "needed"),
    [
        ("Remind me why we went with SQLite for the cache, and whether it copes with concurrent writers", "cache"),
        ("I'm about to touch the webhook code again. Anything I should know?", "webhook"),
        ("Make getUserById skip soft-deleted accounts, gracefully and without breaking pagination", "lookup"),
        ("While migrating the billing endpoints, keep the Stripe behaviour intact for legacy tenants", "webhook"),
        ("之前退款的事情是怎么定的？", "refund"),
        ("Docker镜像为什么换了", "mixed"),
        (
            "Traceback:\n" + 'File "lib/site/core.py", in dispatch\n' * 900 + 'File "src/app/models.py", in get_user',
            "models",
        ),
    ],
    ids=range(7),
)
def test_a_session_is_given_what_its_prompt_needs(notes, prompt, needed):
    assert needed in recalled(notes, prompt)
    assert needed in recalled(notes, prompt, reason="compact")


@pytest.mark.parametrize(
    "prompt", ["hi", "continue", "继续", "What is the boiling point of tungsten?", "Make it work", "帮我写一个快速排序"]
)
def test_a_prompt_about_nothing_in_particular_recalls_nothing(notes, prompt):
    assert notes.start(prompt=prompt, budget=2000) == notes.start(budget=2000)


def test_recall_keeps_to_its_share_its_scope_and_what_is_not_skipped(notes, configure):
    notes.mh("checkpoint", "elsewhere")
    notes.put("far", ("Walrus?", "Tusks."), checkpoint="elsewhere")
    notes.mh("goto", "main")
    configure(recall_scope="loaded", recent_sessions="whole")
    assert recalled(notes, "walrus") == []
    configure(recall_scope="hub")
    assert recalled(notes, "walrus") == ["far"]
    notes.mh("skip", "elsewhere/2026-03-01_0900_far.md")
    assert recalled(notes, "walrus") == []
    notes.put("many", *[(f"Otter {n}?", f"Otters float {n}. " * 20) for n in range(40)], stamp="2026-01-01_0900")
    sources = notes.start(prompt="otter", budget=2000)["sources"]
    assert 850 < sum(source["tokens"] for source in sources if source["kind"] == "recalled") <= 1000
    configure(recall_share=0)
    assert recalled(notes, "sqlite") == []


def test_a_long_exchange_gives_its_matching_part(notes):
    filler = "Nothing of note here at all.\n\n" * 900
    notes.put("long", ("Go on.", f"{filler}The walrus port is 7311.\n\n{filler}"), stamp="2026-01-01_0900")
    assert "The walrus port is 7311." in notes.start(prompt="walrus port", budget=2000)["text"]


def test_a_date_in_the_question_prefers_sessions_from_then(project):
    for month in (2, 3, 4):
        project.put(f"m{month}", ("Release?", "Shipped."), stamp=f"2026-0{month}-14_0900")
    for query in ("release in March", "release 2026-03-14", "release on 12 March, 2026", "2026年3月 release"):
        assert "m3.md" in project.search(query, limit=1)


def test_a_large_hub_starts_a_session_at_once_and_a_search_waits(new_project, monkeypatch):
    monkeypatch.setattr(index, "INDEXED_AT_ONCE", 100_000)
    monkeypatch.setattr(index, "PATIENCE", 0)
    project = new_project(hub=False)
    make_hub(project.path, 2, 201, kb=2, all_current=True)
    first = project.start(prompt=NEEDLE, budget=3000)
    assert {source["kind"] for source in first["sources"]} == {"briefing"}
    assert "being indexed" in first["notices"][-1]
    assert project.search(NEEDLE).count("tokens)") == 3
    assert project.start(prompt=NEEDLE, budget=3000)["text"].count("Recalled from") == 3
