"""Template filters."""

import zlib
from datetime import datetime

from django import template
from django.urls import reverse
from django.utils.timesince import timesince
from django.utils.translation import gettext as _

from memorydash.dialog.work import NO_WORK, Work, split_work
from memorydash.giving.translating import translated
from memorydash.harnesses.registry import HARNESSES
from memorydash.hub.naming import harness_of, key_of
from memorydash.notes.outdated import Outdated, outdated_in, replacements_in
from memorydash.web import matches, prose
from memorydash.wordings import in_readers_language

register = template.Library()
register.filter(translated)
register.filter(in_readers_language)
register.filter(prose.markdown)
register.filter(prose.typed)
register.filter(prose.answer)
register.filter(matches.marked)
register.filter(matches.address_of)


@register.filter
def own_part_first(checkpoint: str) -> str:
    """A narrow menu cuts off the end of a name, which is where nested checkpoints differ."""
    parent, _dot, own = checkpoint.rpartition(".")
    return _("%(name)s (in %(parent)s)") % {"name": own, "parent": parent} if parent else own


@register.filter
def work(text: str) -> Work | None:
    return found if (found := split_work(text)[1]) != NO_WORK else None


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
