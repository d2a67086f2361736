"""A hub that only the harness's MH_HUB names is the workspace's hub in a person's own shell too."""

from io import StringIO

import pytest
from django.core.management import call_command


@pytest.fixture
def project(new_project, monkeypatch):
    project, elsewhere = new_project(hub=False), new_project("elsewhere")
    project.log().turn("Which port does Quokka use?", "7719")
    project.request("/hooks/turn-end", hub=str(elsewhere.hub))
    monkeypatch.chdir(project.path)
    return project


def output_of(*command):
    call_command(*command, stdout=(output := StringIO()))
    return output.getvalue()


def test_search_finds_its_sessions(project):
    assert "7719" in output_of("search", "Quokka")


def test_import_saves_into_it(project):
    project.log("s2").turn("Which port does Okapi use?", "8080")
    output_of("import", "--dsh-home", str(project.home))
    assert any("Okapi" in path.read_text() for path in project.path.with_name("elsewhere").rglob("*.md"))


def test_remember_leaves_out_what_was_forgotten_there(project):
    output_of("forget", "Quokka", "--yes", "--yes")
    assert "Ask [forgotten] first." in output_of("remember", "Ask Quokka first.")
