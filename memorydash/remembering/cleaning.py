"""Makes what is to be remembered safe to store: one masked line, with nothing forgotten in it."""

import re
from contextlib import suppress

from django.utils.translation import gettext as _

from memorydash.dialog.cleaning import Dialog
from memorydash.dialog.forgotten import MARKER
from memorydash.dialog.masking import MASK, mask
from memorydash.errors import NoLog, Refusal
from memorydash.forgetting.marks import forgotten_in
from memorydash.hub.normalise import storable
from memorydash.notes.entries import one_line
from memorydash.saving.reading import dialog_of
from memorydash.search.terms import subject_terms
from memorydash.workspaces.pausing import said_while_paused
from memorydash.workspaces.session import Session
from memorydash.workspaces.workspace import Actor, Workspace

LONGEST_NOTE = 500  # characters
CONTROL_CHARACTERS = re.compile("[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
TELLING_TERMS = 2


def as_note(text: str, workspace: Workspace, session: Session | None, actor: Actor) -> str:
    if (length := len(one_line(text))) > LONGEST_NOTE:
        message = _("A note can have %(most)s characters, and this has %(length)s. Keep to one rule or fact.")
        raise Refusal(message % {"most": LONGEST_NOTE, "length": f"{length:,}"}, 413)
    masked = mask(storable(text), [], secrets=workspace.settings.mask_secrets)
    if session:
        with suppress(NoLog):
            dialog = dialog_of(session)
            masked = dialog.clean(masked)
            if actor is not Actor.PERSON:
                _require_not_from_a_pause(masked, session, dialog)
    line = forgotten_in(workspace).redact(one_line(CONTROL_CHARACTERS.sub(" ", masked)))
    if not re.search(r"\w", MASK.sub("", line).replace(MARKER, "")):
        raise Refusal(_("There is nothing to remember. Give the rule or fact in a sentence, with no secret in it."))
    return line


def _require_not_from_a_pause(text: str, session: Session, dialog: Dialog) -> None:
    """The model still sees what was said while memory was paused."""
    if paused := said_while_paused(session, dialog.log):
        terms = set(subject_terms(text))
        said = [(at in paused, terms.intersection(subject_terms(one.text))) for at, one in enumerate(dialog.messages)]
        inside = {term for is_paused, found in said if is_paused for term in found}
        outside = {term for is_paused, found in said if not is_paused for term in found}
        if len(inside - outside) >= TELLING_TERMS:
            raise Refusal("This was said while memory was paused. The user can add it in the Notes view.", 409)
