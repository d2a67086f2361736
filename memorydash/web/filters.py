"""Template filters."""

import shlex
import zlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django import template
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.timesince import timesince
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt
from markdown_it.token import Token

from memorydash.dialog.masking import MASK
from memorydash.dialog.work import APPROVED_PLAN, ASKED, LABEL, USER_ANSWERED, Work, split_work
from memorydash.harnesses.registry import HARNESSES
from memorydash.hub.naming import harness_of, key_of
from memorydash.notes.outdated import Outdated, outdated_in, replacements_in

register = template.Library()
LONGEST_MARKDOWN = 30_000

_markdown = MarkdownIt("js-default", {"breaks": True}).disable("image")


def _open_tag(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    token = tokens[at]
    token.attrs.pop("style", None)  # a table's alignment, which the CSP would refuse
    if token.tag == "a":
        token.attrs |= {"target": "_blank", "rel": "noreferrer"}
    return str(renderer.renderToken(tokens, at, options, env))


for _rule in ("link_open", "th_open", "td_open"):
    _markdown.add_render_rule(_rule, _open_tag)


@register.filter
def markdown(text: str) -> SafeString:
    """With HTML and images off, and masks marked."""
    html = _markdown.render(text) if len(text) <= LONGEST_MARKDOWN else f"<pre>{escape(text)}</pre>"
    return mark_safe(MASK.sub(r"<mark>\g<0></mark>", html))


@register.filter
def answer(text: str) -> SafeString:
    """Its prose, with the person's decisions labelled."""
    labels = {ASKED: _("Asked:"), USER_ANSWERED: _("You answered:"), APPROVED_PLAN: _("The plan that you approved:")}
    prose = LABEL.sub(lambda label: f"**{labels[label[0]]}**" if label[0] in labels else label[0], split_work(text)[0])
    return markdown(prose)


@register.filter
def work(text: str) -> Work | None:
    return found if (found := split_work(text)[1]) != Work() else None


@register.filter
def harness_label(name: str) -> str:
    return HARNESSES[name].label if name in HARNESSES else ""


@register.filter
def harness_of_file(file: str) -> str:
    """Empty where mh's key could be another agent's too."""
    key = key_of(file)
    return "" if key.startswith("pi-") else harness_of(key)


@register.filter
def number(value: int) -> str:
    return f"{value:,}"


@register.filter
def checksum(text: str) -> int:
    """For the id of a field that should keep what is typed in it until this text changes."""
    return zlib.crc32(text.encode(errors="replace"))


@register.filter
def shell_quote(value: object) -> str:
    return shlex.quote(str(value))


@register.filter
def ago(moment: datetime) -> str:
    if (datetime.now() - moment).total_seconds() < 60:
        return _("just now")
    return _("%s ago") % timesince(moment, depth=1)


@register.filter
def set_to(parameter: str, value: object) -> dict[str, object]:
    """For {% querystring %}, where the parameter's name is a variable."""
    return {parameter: value}


@register.simple_tag(takes_context=True)
def outdated(context: template.Context, name: str, *texts: str) -> list[Outdated]:
    return outdated_in("\n".join(texts), name, replacements_in(context["tab"].workspace))


@register.simple_tag(takes_context=True)
def tab_url(context: template.Context, route: str, *args: object, **query: str) -> str:
    return reverse(route, args=[context["tab"].address, *args], query=query)
