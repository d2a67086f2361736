"""Rules that the person has stated in sessions and might want as notes. None becomes one by itself."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from memorydash.errors import NotFound, Refusal
from memorydash.giving.searching import searchable
from memorydash.notes.dismissed import change_dismissed, dismissed_in, id_of
from memorydash.notes.entries import entries_in, wording
from memorydash.notes.files import note_files, read_note
from memorydash.notes.outdated import outdated_in, replacements_in
from memorydash.notes.statements import Statement, statement_of
from memorydash.notes.writing import LARGEST_EDITED
from memorydash.remembering.rules import Rule, rules_in
from memorydash.search.origins import list_origins
from memorydash.search.stated import Stated, stated_by_user
from memorydash.workspaces.workspace import Workspace

COMPARED = 400  # the likeliest, among which repeats are looked for
WORTH_SUGGESTING = 2
# In a long message, the same words are usually about that day's task, or were pasted.
IN_LONG_MESSAGE, IN_OBJECTION, EACH_REPEAT, MOST_REPEATS = -2, 0.5, 1.5, 3


@dataclass
class Suggestion:
    rule: Rule
    source: Stated
    sessions: set[str] = field(default_factory=set)
    ids: set[str] = field(default_factory=set)  # of each way in which it was put

    @property
    def id(self) -> str:
        return " ".join(sorted(self.ids))

    @property
    def worth(self) -> float:
        said = (0 if self.source.in_short_message else IN_LONG_MESSAGE) + IN_OBJECTION * self.source.objects
        return self.rule.worth + said + EACH_REPEAT * min(max(len(self.sessions) - 1, 0), MOST_REPEATS)


def suggestions(workspace: Workspace) -> list[Suggestion]:
    """Likeliest first, and otherwise newest first."""
    if not workspace.hub:
        return []
    catalog, notes = searchable(workspace)
    if "skip.toml" in catalog.broken:
        raise Refusal(catalog.broken["skip.toml"], 409)
    stated = stated_by_user(list_origins(catalog, notes, mask_secrets=workspace.settings.mask_secrets))
    single = [Suggestion(rule, one) for one in stated for rule in rules_in(one.passage.text)]
    grouped = _grouped(sorted(single, key=lambda one: -one.worth))

    dismissed, replacements = dismissed_in(workspace), replacements_in(workspace)
    texts = (read_note(file, LARGEST_EDITED).text for file in note_files(workspace) if not file.daily)
    noted = [statement_of(entry.text) for text in texts for entry in entries_in(text)]
    return [
        one
        for one in sorted(grouped, key=lambda one: -one.worth)
        if one.worth >= WORTH_SUGGESTING
        and one.ids.isdisjoint(dismissed)
        and not any(one.rule.statement.is_said_by(note) for note in noted)
        and not outdated_in(one.rule.text, one.source.session.file, replacements)
    ]


def dismiss(workspace: Workspace, suggestion_id: str) -> None:
    if not re.fullmatch(r"[0-9a-f]{16}( [0-9a-f]{16})*", suggestion_id):
        raise NotFound(_("There is no such suggestion."))
    change_dismissed(workspace, lambda ids: ids.union(suggestion_id.split()))


def _grouped(likeliest_first: Sequence[Suggestion]) -> list[Suggestion]:
    groups: list[Suggestion] = []
    by_wording: dict[str, Suggestion] = {}
    for one in likeliest_first:
        if (key := wording(one.rule.text)) not in by_wording:
            if len(by_wording) == COMPARED:
                continue
            by_wording[key] = next((group for group in groups if _alike(group.rule.statement, one.rule.statement)), one)
            groups += [one] if by_wording[key] is one else []
        by_wording[key].sessions.add(one.source.session.id)
        by_wording[key].ids.add(id_of(one.rule.text))
    return groups


def _alike(one: Statement, other: Statement) -> bool:
    return not one.terms.isdisjoint(other.terms) and one.is_said_by(other) and other.is_said_by(one)
