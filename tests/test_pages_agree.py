"""Links and labels that must be the same in every view."""

import re

from memorydash.models import Workspace
from memorydash.web.prose import markdown
from tests.support.saved_view import HTMX


def test_a_link_to_a_file_in_an_answer_does_not_lead_into_the_dashboard():
    assert markdown("[cart.py](/shop/cart.py:12)") == '<p><a title="/shop/cart.py:12">cart.py</a></p>\n'


def test_a_link_to_the_web_in_an_answer_is_kept():
    assert 'href="https://example.invalid/a"' in markdown("[the issue](https://example.invalid/a)")


def test_an_added_workspace_opens_where_its_link_on_home_does(project, person):
    added = person.post("/workspaces/add/", {"path": str(project.path)}, headers=HTMX)
    assert added["HX-Redirect"] == f"/workspaces/{Workspace.objects.get().pk}/overview/"


def test_a_session_on_home_opens_on_its_dialog(project, person):
    project.log().turn("Which cache?", "SQLite.")
    project.save()
    [address] = re.findall(r'href="([^"]+)">Which cache', person.get("/").text)
    assert "SQLite." in person.get(address).text


def test_the_list_of_workspaces_is_all_in_chinese(project, person):
    project.start()
    page = person.get("/admin/memorydash/workspace/", headers={"Accept-Language": "zh-hans"}).text
    assert "工作区" in page
    assert "Select an option" not in page


def test_a_workspace_that_is_not_paused_has_no_sign_of_an_error(project, person):
    project.start()
    assert "icon-no" not in person.get("/admin/memorydash/workspace/").text


def test_what_a_prompt_recalls_stands_above_the_sessions_that_are_only_listed(project, person):
    project.put("cache", ("Which cache do the thumbnails use?", "The thumbnails are cached in SQLite."))
    project.bury()
    project.start("s1")
    project.search("thumbnails")
    shown = person.post("/sessions/s1/preview/", {"prompt": "Which cache do the thumbnails use?"}, headers=HTMX).text
    assert shown.index("Matches the prompt.") < shown.index("Listed by its title.")
