"""Makes a log's messages safe to store: masked, bounded, and in a form that mh parses back."""

import hashlib
import os
import re
from dataclasses import dataclass, replace

from memorydash.caching import Cache
from memorydash.dialog.masking import hide, mask
from memorydash.dialog.messages import Log, Message
from memorydash.dialog.pasted import without_frames
from memorydash.dialog.work import USER_ANSWERED, Work, quote_labels
from memorydash.hub.normalise import normalise, storable

CACHED_CHARACTERS = 1_000_000
LONGEST_MESSAGE = 1024**2
INTERRUPTED = "[interrupted]"
BEFORE_ANSWER = re.compile(rf"[?？:：.]?\n{re.escape(USER_ANSWERED)}")


@dataclass(frozen=True)
class Rules:
    mask_secrets: bool = True
    record_work: bool = True
    root: str = "/"  # the folder to which paths are made relative


@dataclass(frozen=True)
class Dialog:
    log: Log
    rules: Rules
    messages: tuple[Message, ...] = ()  # the log's, cleaned
    digests: tuple[str, ...] = ()  # of each prompt as it was typed
    hidden: tuple[str, ...] = ()  # the values that are masked wherever they occur in this session

    def clean(self, text: str) -> str:
        """Other text about this session, such as a summary, treated as its messages were."""
        return _clean(text, list(self.hidden), self.rules.mask_secrets)

    def hide(self, text: str) -> str:
        """For text that was cleaned before the session revealed all that is secret in it."""
        return hide(text, list(self.hidden))


_dialogs: Cache[tuple[str, Rules], Dialog] = Cache(
    CACHED_CHARACTERS, lambda dialog: min(dialog.log.characters + 2000, CACHED_CHARACTERS // 4)
)


def read_dialog(log: Log, rules: Rules) -> Dialog:
    def clean_new_messages(known: Dialog | None) -> Dialog:
        if known and log.messages[: len(known.messages)] == known.log.messages:
            return _continued(replace(known, log=log))
        return _continued(Dialog(log, rules))

    return _dialogs.get((log.header.id, rules), lambda known: known.log is log, clean_new_messages)


def keep_dialog(dialog: Dialog) -> None:
    """One that another process has cleaned."""
    _dialogs.put((dialog.log.header.id, dialog.rules), dialog)


def prompt_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def _continued(dialog: Dialog) -> Dialog:
    messages, digests, hidden = list(dialog.messages), list(dialog.digests), list(dialog.hidden)
    outdated = 0  # how many messages were cleaned before the newest hidden value was known
    works: dict[tuple[Work, int], Work | None] = {}  # a session edits the same few files again and again
    for raw in dialog.log.messages[len(messages) :]:
        count = len(hidden)
        if raw.work:
            if (key := (raw.work, count)) not in works:
                works[key] = _clean_work(raw.work, hidden, dialog.rules) if dialog.rules.record_work else None
            messages.append(raw._replace(work=works[key]))
        else:
            messages.append(_clean_message(raw, hidden, dialog.rules))
        digests.append(prompt_digest(raw.text) if raw.from_user else "")
        outdated = len(messages) if len(hidden) > count else outdated
    messages[:outdated] = [_hide_in(message, hidden) for message in messages[:outdated]]
    return replace(dialog, messages=tuple(messages), digests=tuple(digests), hidden=tuple(hidden))


def _hide_in(message: Message, hidden: list[str]) -> Message:
    work = message.work and message.work.changed_by(lambda text: hide(text, hidden))
    return message._replace(text=hide(message.text, hidden), work=work)


def _clean_message(raw: Message, hidden: list[str], rules: Rules) -> Message:
    if raw.from_user:
        text = without_frames(raw.text)
    elif raw.is_talk:
        text = quote_labels(raw.text.strip())
    else:
        # Read as "question: answer" too, since the question may be all that shows the answer to be a secret.
        text = storable(raw.text)
        mask(BEFORE_ANSWER.sub(":", text), hidden, secrets=rules.mask_secrets)
    parts = [_clean(part, hidden, rules.mask_secrets) for part in (text, *raw.attachments)]
    text = "\n\n".join(filter(None, [*parts, INTERRUPTED if raw.interrupted else ""]))
    return raw if text == raw.text else raw._replace(text=text)  # so that the log and the dialog share it


def _clean_work(work: Work, hidden: list[str], rules: Rules) -> Work:
    root = re.escape(rules.root)
    needless = re.compile(rf"cd {root} && |(?<![^\s\"'(=]){root}/")

    def clean(text: str) -> str:
        return mask(storable(needless.sub("", text)), hidden, secrets=rules.mask_secrets)

    paths = (os.path.relpath(path, rules.root) if os.path.isabs(path) else path for path in work.changed)
    return replace(work, changed=tuple(paths)).changed_by(clean)


def _clean(text: str, hidden: list[str], mask_secrets: bool) -> str:
    # Masked before it is shortened, or a cut could leave half a secret that no rule knows.
    text = mask(storable(text), hidden, secrets=mask_secrets)
    if len(data := text.encode()) <= LONGEST_MESSAGE:
        return normalise(text)
    keep = LONGEST_MESSAGE // 2 - 1024
    head, tail = data[:keep].decode(errors="ignore"), data[-keep:].decode(errors="ignore")
    cut = len(data) - len(head.encode()) - len(tail.encode())
    return normalise(f"{head}\n\n[shortened by {cut:,} bytes]\n\n{tail}")
