"""A request that fails gets a page of ours, with a way on."""

import html
import re
import subprocess

import pytest
from django.db import connection
from django.test import Client

from memorydash.web.middleware import owner


def message_of(response, status):
    assert response.status_code == status
    return re.search(r"<h1>memorydash</h1>\s*<p>(.*?)</p>", response.text)[1]


@pytest.mark.parametrize("path", ["/", "/sign-in/?code=used"])
def test_the_sign_in_command_works_as_shown(server, path):
    command = html.unescape(re.search(r"<pre.*?>(.*)</pre>", server.request("GET", path, headers={})[1])[1])
    shell = subprocess.run(
        f"{command} --print", shell=True, env={"PATH": "/usr/bin:/bin"}, capture_output=True, text=True
    )
    assert f"{server.address['url']}/sign-in/?code=" in shell.stdout


@pytest.mark.parametrize("path", ["/nowhere/", "/admin/nowhere/", "/static/nowhere.js"])
def test_an_unknown_address(person, path):
    assert message_of(person.get(path), 404) == "There is no page at this address."


def test_an_unknown_address_in_a_tab_leads_back_to_it(project, person):
    project.start("s1")
    assert 'href="/sessions/s1/"' in person.get("/sessions/s1/nowhere/").text


def test_an_address_that_only_takes_forms(project, person):
    project.start("s1")
    assert "Go back" in message_of(response := person.get("/sessions/s1/pause/"), 405)
    assert response["Allow"] == "POST"


def test_a_stale_form(transactional_db):
    (browser := Client(enforce_csrf_checks=True)).force_login(owner())
    assert "out of date" in message_of(browser.post("/admin/memorydash/configuration/1/change/"), 403)


def test_a_form_that_is_too_large(project, person, settings):
    project.start("s1")
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 10
    assert "too large" in message_of(person.post("/sessions/s1/notes/save/", {"text": "word " * 9}), 400)


def test_what_the_settings_do_not_allow(person):
    assert "cannot be done" in message_of(person.get("/admin/memorydash/configuration/add/"), 403)


def test_a_server_error_needs_no_database(person):
    def fail(*_):
        raise RuntimeError

    person.raise_request_exception = False
    with connection.execute_wrapper(fail):
        assert "server.log" in message_of(person.get("/"), 500)


def test_htmx_gets_the_message_alone(person):
    assert person.get("/nowhere/", headers={"HX-Request": "true"}).text == "There is no page at this address."
