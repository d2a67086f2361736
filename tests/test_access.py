"""Who gets an answer, and what a bad request gets."""

import json
import re
import time

import pytest
from django.test import Client
from django.urls import get_resolver
from django.utils.regex_helper import normalize
from hypothesis import given, settings
from hypothesis import strategies as st

from memorydash.api.urls import ROUTES
from memorydash.server import access
from memorydash.server.process import this_server


def every_address(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        template, names = normalize(pattern.pattern.regex.pattern)[0]
        for value in ("sessions/s1", "workspaces/1") if "address" in names else ["1"]:
            path = prefix + template % dict.fromkeys(names, value)
            yield from every_address(pattern.url_patterns, path) if hasattr(pattern, "url_patterns") else [path]


@pytest.fixture
def links(monkeypatch):
    fresh = access.Links()
    monkeypatch.setattr("memorydash.web.sign_in.links", fresh)
    return fresh


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer é"}])
def test_no_address_answers_without_credentials(project, links, headers):
    project.put("x", ("q", "a"))
    project.start("s1")
    addresses = [*every_address(), *ROUTES]
    assert len(addresses) > 80
    for address in addresses:
        for response in (
            Client().get(address, headers=headers),
            Client().post(address, "{}", "application/json", headers=headers),
        ):
            assert response.status_code in ((403, 405) if address == "/sign-in/" else (401, 403)), address
            assert "shop" not in response.text


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "example.invalid"},
        {"Origin": "http://example.invalid"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_credentials(project, person, header):
    project.start("s1")
    headers = {"Authorization": f"Bearer {this_server.address.token}", "Host": "localhost:8765"}
    for address in ("/", "/sessions/s1/", "/hooks/link"):
        method = person.post if "hooks" in address else person.get
        options = {"data": "{}", "content_type": "application/json"} if "hooks" in address else {}
        assert method(address, headers=headers, **options).status_code == 200
        response = method(address, headers=headers | header, **options)
        assert response.status_code in (400, 403)
        assert list(response.json()) == ["error"]


def test_a_link_signs_in_once_and_not_for_long(transactional_db, links, monkeypatch):
    link, browser = links.issue(), Client()
    assert browser.get(link, follow=True).status_code == 200
    assert browser.get("/admin/").status_code == 200
    assert all(name.startswith("memorydash_") for name in browser.cookies)
    assert Client().get(link).status_code == 403
    link, later = links.issue(), time.monotonic() + access.LINK_LIFETIME + 1
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert Client().get(link).status_code == 403


def test_guessing_voids_the_open_links_and_does_not_lock_the_owner_out(transactional_db, links):
    link = links.issue()
    assert [Client().get("/sign-in/?code=guess").status_code for _ in range(31)] == [403] * 30 + [429]
    assert Client().get(link).status_code == 429
    assert Client().get(links.issue()).status_code == 302


def test_a_post_needs_the_csrf_token(project, links):
    project.start("s1")
    browser = Client(enforce_csrf_checks=True)
    token = re.search(r'X-CSRFToken": "(\w+)', browser.get(links.issue(), follow=True).text)[1]
    browser.get(links.issue())  # as when another tab opens
    assert browser.post("/sessions/s1/pause/").status_code == 403
    assert browser.post("/sessions/s1/pause/", headers={"X-CSRFToken": token}).status_code == 204


def test_only_reported_harness_origins_may_frame_us(project, person):
    assert person.get("/")["Content-Security-Policy"].endswith("frame-ancestors 'self'")
    project.call("/hooks/tab", origin="http://localhost:3080")
    for origin in ("http://example.invalid", "http://localhost:1; script-src *", "http://localhost:1\n"):
        project.refused("/hooks/tab", origin=origin)
    policy = person.get("/")["Content-Security-Policy"]
    assert policy.endswith("frame-ancestors 'self' http://localhost:3080")
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not valid JSON"),
        (b"\xff", 400, "not valid JSON"),
        (b"[]", 400, "JSON object"),
        (b"[" * 200_000, 400, "nested too deeply"),
        (b" " * (16 * 2**20 + 1), 413, "16 MiB"),
        (b'{"session_id": "s"}', 400, "`cwd` is missing"),
        (b'{"session_id": "s", "cwd": "shop"}', 400, "`cwd` must be an absolute path"),
        (b'{"session_id": 7, "cwd": "/"}', 400, "`session_id` must be a string"),
        (b'{"session_id": "s", "cwd": "/\\u0000"}', 400, "not text"),
        (b'{"session_id": "s", "cwd": "/", "unknown": 1}', 404, "has no log"),
    ],
    ids=range(10),
)
def test_a_bad_request_is_told_the_cause(server, body, status, cause):
    answer = server.request("POST", "/hooks/turn-end", body)
    assert answer[0] == status
    assert cause in json.loads(answer[1])["error"]


def test_no_body_makes_a_door_fail(project):
    project.put("x", ("q", "a"))
    project.log().chat(1)
    odd = st.sampled_from(["", "main", "..", "/", "~nobody", "\0", "\ud800", "a" * 300, "a/b.md", "resume", "."])
    values = st.none() | st.booleans() | st.integers() | st.floats() | odd | st.lists(odd, max_size=2)
    keys = "session_id cwd dsh_home hub prompt reason subagent budget origin checkpoint nonce proof".split()
    arguments = "checkpoints sessions budget links checkpoint summary query limit name under at".split()

    @settings(max_examples=500)
    @given(
        st.sampled_from(list(ROUTES)),
        st.dictionaries(st.sampled_from(keys), values | odd, max_size=1),
        st.dictionaries(st.sampled_from(arguments), values | odd, max_size=1),
    )
    def answers(door, body, arguments):
        base = {"session_id": "s1", "cwd": str(project.path), "dsh_home": str(project.home), "arguments": arguments}
        status, answer = project.post(door, base | body)
        assert status == 200 or (400 <= status < 500 and answer["error"]), answer

    answers()
