"""The Search view's pages, and where a hit opens."""

import html
import re

import pytest

from tests.support.saved_view import HTMX, text_of

FILLER = "\n\n".join(f"Item {number} was sorted into the ledger." for number in range(60))


def results(person, query, page=1):
    text = person.get("/sessions/s1/search/", query | {"page": page}, headers=HTMX).text
    return text.split("<article")[1:], "Next →" in text


def opened(person, query, link=1):
    """Link 0 is the first result's title, and the others are its excerpts."""
    address = re.findall(r'href="([^"#]*)', results(person, query)[0][0])[link]
    return person.get(html.unescape(address), headers=HTMX).text


def around_match(page):
    before, match, after = re.fullmatch(r'(.*)<mark id="match"[^>]*>(.*?)</mark>(.*)', page, re.S).groups()
    return f"{text_of(before)[-40:]}«{text_of(match)}»{text_of(after)[:40]}"


@pytest.fixture(autouse=True)
def tab(project):
    project.start("s1")


def test_paging_through_600_sessions_shows_each_once(project, person):
    for number in range(600):
        project.put(
            f"s{number:03}", (f"Walrus {number}", "The walrus swims. " * (number % 5) + "Fine. " * (number % 7))
        )
    titles, page, has_next = [], 0, True
    while has_next:
        cards, has_next = results(person, {"q": "walrus"}, page := page + 1)
        titles += [re.search(r">Walrus (\d+)</a>", card)[1] for card in cards]
    assert sorted(map(int, titles)) == list(range(600))


def test_a_page_number_may_have_two_digits(project, person):
    for number in range(25):
        project.put(f"s{number:02}", (f"Walrus {number}", "a"))
    assert len(results(person, {"q": "walrus"}, 12)[0]) == 5  # past the end, so the last


@pytest.mark.parametrize("page", ["0", "-1", "x", "²", "9" * 5000])
def test_any_page_number_gives_a_page(project, person, page):
    project.put("one", ("Walrus", "a"))
    assert len(results(person, {"q": "walrus"}, page)[0]) == 1


@pytest.mark.parametrize("link", [0, 1])
def test_a_hit_opens_at_the_occurrence_that_was_shown(project, person, link):
    answer = f"A walrus passed by.\n\n{FILLER}\n\nThe **walrus** has tusks of ivory.\n\n{FILLER}\n\nNo walrus here."
    project.put("zoo", *[("q", "a")] * 25, ("Tell me", answer))
    assert "«walrus» has tusks" in around_match(opened(person, {"q": "walrus tusks"}, link))


@pytest.mark.parametrize(
    ("query", "text", "expected"),
    [
        ("审核", "退款需要人工审核。", "人工«审核»"),
        ("refunding", "It was refunded.", "«refunded»"),
        ("amp", "R&D uses an amp.", "R&D uses an «amp»"),
        ("strong", "**Bold** is strong.", "is «strong»"),
        ("agent", "Ask an Agent", "an «Agent»"),
        ("parse_row", "```\nx = parse_row(1)\n```", "x = «parse_row»"),
    ],
)
def test_the_match_is_marked_in_the_text_alone(project, person, query, text, expected):
    project.put("one", ("q", text))
    assert expected in around_match(opened(person, {"q": query}))


def test_a_hit_in_a_summary_is_marked(project, person):
    project.log().chat(1)
    project.tool("mh_save", summary=f"{FILLER}\n\nThe walrus stays.")
    assert "«walrus» stays" in around_match(opened(person, {"q": "walrus"}))


def test_a_files_history_opens_at_the_path(project, person):
    project.log().turn("Fix it", FILLER).edit("src/app.py")
    project.save()
    assert "«src/app.py»" in around_match(opened(person, {"file": "app.py"}))


def test_a_hit_that_the_page_does_not_show_opens_at_its_exchange(project, person):
    project.put("one", ("q", "a"), ("q", "See [this](http://localhost/ 'walrus')."))
    assert "«Exchange 2»" in around_match(opened(person, {"q": "walrus"}))
