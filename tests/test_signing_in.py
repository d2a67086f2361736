"""Where a sign-in link leads, and the cookies that it sets."""

import re

import pytest
from django.test import Client

from memorydash.server.framing import DESKTOP_APP

WEB = "http://127.0.0.1:3080"


@pytest.fixture
def link(project):
    return lambda origin=WEB: project.call("/hooks/tab", origin=origin)["url"]


def cookies_after(url):
    (browser := Client()).get(f"{url}&lang=en", follow=True)
    assert len(browser.cookies) == 3
    return [cookie.OutputString() for cookie in browser.cookies.values()]


def test_the_desktop_apps_cookies_are_partitioned(link):
    assert all("Partitioned; Path=/; SameSite=None; Secure" in cookie for cookie in cookies_after(link(DESKTOP_APP)))


def test_a_browsers_cookies_stay_on_their_site(link):
    link(DESKTOP_APP)
    assert all("SameSite=Lax" in cookie for cookie in cookies_after(link()))


def test_the_desktop_app_may_frame_us(link):
    assert Client().get(link(DESKTOP_APP))["Content-Security-Policy"].endswith(f"ancestors 'self' {DESKTOP_APP}")


@pytest.mark.parametrize("origin", ["dsh-app://other", "dsh-app://app.example.invalid", "null"])
def test_no_other_app_may(project, origin):
    assert "desktop app" in project.refused("/hooks/tab", origin=origin)


def test_in_the_desktop_app_a_change_needs_the_token_from_our_own_page(link):
    browser = Client(enforce_csrf_checks=True)
    token = {"X-CSRFToken": re.search(r'X-CSRFToken": "(\w+)', browser.get(link(DESKTOP_APP), follow=True).text)[1]}
    attempts = ({}, token | {"Origin": DESKTOP_APP}, token)
    assert [browser.post("/sessions/s1/pause/", headers=one).status_code for one in attempts] == [403, 403, 204]


@pytest.mark.parametrize(("mode", "status"), [("no-cors", 403), ("navigate", 200)])
def test_another_site_may_link_to_a_page_but_not_load_it_unseen(person, mode, status):
    assert person.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": mode}).status_code == status


@pytest.mark.parametrize(
    ("query", "destination"),
    [
        ("lang=en", "/sessions/s1/"),
        ("lang=zh", "/sessions/s1/checkpoints/"),
        ("lang=zh&next=/sessions/s1/", "/sessions/s1/"),
        ("theme=dark&next=/sessions/s1/search/%3Fq=a", "/sessions/s1/search/?q=a&theme=dark"),
        ("next=//example.invalid/", "/sessions/s1/"),
        ("next=/%5Cexample.invalid/", "/sessions/s1/"),
        ("next=http://example.invalid/", "/sessions/s1/"),
    ],
)
def test_where_a_link_leads(link, query, destination):
    assert Client().get(f"{link()}&{query}")["Location"] == destination
