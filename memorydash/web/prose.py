"""Saved text as HTML. What a person typed shows as typed, and Markdown takes no character from a name."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import unquote

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from memorydash.dialog.masking import MASK
from memorydash.dialog.work import APPROVED_PLAN, ASKED, LABEL, USER_ANSWERED, split_work
from memorydash.hub.normalise import normalise

LONGEST_MARKDOWN = 30_000
WEB_ADDRESS = re.compile("https?://|mailto:", re.IGNORECASE)
# Marks that Markdown would swallow, where a coding session means them as they stand.
LITERAL = re.compile(
    r"""
    _+                                # __init__.py
    | (?<=[/\\])\*+ | \*+(?=/)        # src/*/a, **/b
    | (?<![^\s(\["'])\*(?=[._]\w)     # *.py, *_test.go
    | (?<=_)\*(?=\.\w)                # test_*.py
    | (?<=[A-Za-z0-9])\*+(?=[A-Za-z0-9])  # 2*3*4
    | (?<=.)\\ | \\(?![\[\#<>_])       # C:\dir\.env, but not the backslash with which a save quotes a line
    """,
    re.VERBOSE,
)
OWN_ANSWER = re.compile(
    rf"^{re.escape(USER_ANSWERED)} ?(.*?)(?=\n\n|\n{re.escape(ASKED)}|\Z)", re.MULTILINE | re.DOTALL
)


def _keep_literal(state: StateInline, silent: bool) -> bool:
    if not (found := LITERAL.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _open_tag(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    token = tokens[at]
    token.attrs.pop("style", None)  # a table's alignment, which the CSP would refuse
    if token.tag == "a" and WEB_ADDRESS.match(str(token.attrs["href"])):
        token.attrs |= {"target": "_blank", "rel": "noreferrer"}
    elif token.tag == "a":  # a file's path, which a browser would ask us for
        token.attrs = {"title": unquote(str(token.attrs["href"]))}
    elif token.tag == "table":
        token.attrs["tabindex"] = "0"  # a wide one scrolls
    return str(renderer.renderToken(tokens, at, options, env))


# `reference` would hide a line such as "[TODO]: rotate", and `entity` would turn "&amp;" into "&".
_markdown = MarkdownIt("js-default", {"breaks": True}).disable(["image", "reference", "entity"])
_markdown.inline.ruler.before("escape", "literal", _keep_literal)
for _rule in ("link_open", "table_open", "th_open", "td_open"):
    _markdown.add_render_rule(_rule, _open_tag)


def markdown(text: str) -> SafeString:
    """With HTML and images off."""
    return _with_masks_marked(_markdown.render(text) if len(text) <= LONGEST_MARKDOWN else f"<pre>{escape(text)}</pre>")


def typed(text: str) -> SafeString:
    """Without the backslash that a save puts before a line which mimics one of mh's."""
    lines = (line[1:] if line[:1] == "\\" and normalise(line[1:]) == line else line for line in text.split("\n"))
    return _with_masks_marked(format_html('<span class="typed">{}</span>', "\n".join(lines)))


def answer(text: str) -> SafeString:
    """Its prose, with the person's decisions labelled."""
    labels = {ASKED: _("Asked:"), APPROVED_PLAN: _("The plan that you approved:")}

    def by_agent(prose: str) -> str:
        return markdown(LABEL.sub(lambda label: f"**{labels[label[0]]}**" if label[0] in labels else label[0], prose))

    def by_person(words: str) -> str:
        return format_html("<p><strong>{}</strong> {}</p>", _("You answered:"), typed(words))

    pieces = OWN_ANSWER.split(split_work(text)[0])
    return mark_safe("".join((by_person if at % 2 else by_agent)(piece) for at, piece in enumerate(pieces)))


def _with_masks_marked(html: str) -> SafeString:
    # Not inside a tag, such as a link's title.
    return mark_safe(re.sub(rf"<[^>]*>|({MASK.pattern})", lambda at: f"<mark>{at[1]}</mark>" if at[1] else at[0], html))
