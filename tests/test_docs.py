"""Nothing that a user can set or call goes undocumented."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from memorydash.__main__ import COMMANDS
from memorydash.api.urls import ROUTES
from memorydash.harnesses.dsh.old_plugins import SETTING_FOR
from memorydash.models import Configuration, Workspace
from memorydash.tools.registry import TOOLS

ROOT = Path(__file__).parents[1]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def row(text, name):
    return next((line for line in text.splitlines() if line.lower().startswith(f"| {name}".lower())), "")


@pytest.mark.parametrize("field", [*Configuration._meta.fields[1:], *Workspace._meta.fields[1:]], ids=str)
def test_each_setting_is_documented(field):
    line = row(page("configuration"), field.verbose_name)
    assert line
    if type(field.default) is int:
        assert f"| {field.default:,} |" in line


@pytest.mark.parametrize("option", [*SETTING_FOR, "mhBin"])
def test_each_option_of_the_old_plugins_is_mapped(option):
    assert f"`{option}`" in page("configuration")


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_documented_with_its_options(name):
    parser = import_module(f"memorydash.management.commands.{name}").Command().create_parser("memorydash", name)
    line = row(page("using"), f"`{name}")
    assert line
    assert all(option in line for option in set(re.findall(r"\[(--[\w-]+)", parser.format_usage())))


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_each_tool_is_documented_with_its_arguments(tool):
    line = row(page("interface"), f"`{tool.tool_name}`")
    assert line
    assert all(f"`{name}`" in line for name in tool.json_schema()["properties"])


def test_each_hook_is_documented():
    assert all(row(page("interface"), f"`{path}`") for path in ROUTES if not path.startswith("/tools/"))


def test_links_between_pages_lead_somewhere():
    for source in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for target in re.findall(r"\]\((?!http)([^)#]+)", source.read_text()):
            assert (source.parent / target).exists(), f"{source.name}: {target}"
