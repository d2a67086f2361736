"""No character of what was said is lost on its way to the page."""

import pytest

from tests.support.saved_view import HTMX, SavedView, text_of

NAMES = [
    "src/*/test_*.py",
    "__init__.py",
    "[TODO]: rotate",
    "**/*.py and lib/**/x",
    "*_test*.go",
    "test_*.py or spec_*.rb",
    "2*3*4",
    r"C:\temp\.env and \\server\share",
    r"\d+\.\d+",
    "a &amp; b",
]
MARKUP = ["# not a heading", "**bold** `code`", "1. one\n1. one", "    indented\n\ttab", "[a](http://b)", "## User 2"]


@pytest.fixture(params=["dialog", "saved"])
def shown(request, project, person):
    def shown():
        project.save()
        if request.param == "saved":
            return SavedView(person, project.ref()).get().split("<article")[-1]
        return person.get("/sessions/s1/dialog/", headers=HTMX).text.split("<article")[1]

    return shown


def test_a_prompt_shows_as_typed(project, shown):
    typed = "\n\n".join([*NAMES, *MARKUP])
    project.log().turn(typed, "a")
    assert typed in text_of(shown())


def test_an_answer_to_the_agents_question_shows_as_typed(project, shown):
    typed = "**all** of `src/*/test_*.py`\n# and __init__.py"
    project.log().user("q").ask("Which?", typed).assistant("a")
    assert f"You answered: {typed}" in text_of(shown())


def test_names_in_an_answer_keep_every_character(project, shown):
    project.log().turn("q", "\n\n".join(NAMES))
    text = text_of(shown())
    assert [name for name in NAMES if name not in text] == []


def test_an_answer_is_still_markdown(project, shown):
    project.log().turn("q", "**bold**, *slanted*, **src/a.py**, **`b_c`** and 这是**重点**内容")
    page = shown()
    bold = ["bold", "src/a.py", "<code>b_c</code>", "重点"]
    assert all(html in page for html in ("<em>slanted</em>", *(f"<strong>{text}</strong>" for text in bold)))
