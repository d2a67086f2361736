"""Finds the text in the notes of every workspace concerned, and takes it out."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from django.utils.translation import gettext as _

from memorydash import models
from memorydash.dialog.masking import mask_outgoing
from memorydash.dialog.secret_rules import secret_spans
from memorydash.errors import Refusal
from memorydash.files import decode, write_atomically
from memorydash.forgetting.copies import passages_in
from memorydash.forgetting.files import Found
from memorydash.forgetting.redaction import Redactor
from memorydash.hub.discovery import git_folder
from memorydash.hub.writer import Change, ChangedMeanwhile
from memorydash.notes import outdated
from memorydash.notes.dismissed import change_dismissed, dismissed_in, id_of
from memorydash.notes.files import LONG_TERM, NoteFile, beside, every_note_file, note_files, unreadable_folders
from memorydash.notes.statements import sentences_in
from memorydash.workspaces.homes import known_homes
from memorydash.workspaces.records import workspace_by_id
from memorydash.workspaces.workspace import Workspace, find_workspace


def in_notes(workspace: Workspace, redactor: Redactor) -> Found:
    found, views = Found(), _with_other_notes(workspace)
    message = _("%s cannot be read. Check its permissions, and those of the folders above it.")
    found.unreached += [message % folder for folder in sorted({*unreadable_folders(one) for one in views})]
    notes = (note for one in views for note in _files_of(one) if os.path.isfile(note.path))
    for old, note in {Path(note.path).resolve(): note for note in notes}.items():
        data = redactor.contents(old.name, before := old.read_bytes())
        if not note.escapes:
            if data != before and workspace.settings.mask_secrets:
                _require_secrets_stay_masked(note, decode(before), decode(data))
            keeps_name = old.name.lower() == LONG_TERM.lower() or os.path.islink(note.path)
            found.add_change(old, old if keeps_name else old.with_name(redactor.name(old.name)), before, data)
            _add_subfolders(found, note, redactor)
            found.add(note.path, redactor)
        elif redactor.take_found() or data != before:
            found.unreached.append(_("%s is outside the project, and is not written.") % note.path)
    return found


def write_notes(found: Found) -> None:
    for change in found.changes:
        old = change.moved_from or change.path
        if old.read_bytes() != change.before:
            raise ChangedMeanwhile.at(old.name)
        write_atomically(old, change.data or b"")
        old.rename(change.path)
    for old, new in reversed(found.folders.items()):
        old.rename(new)


def keep_dismissed(workspace: Workspace, redactor: Redactor, changes: Sequence[Change]) -> None:
    """A suggestion is known by its words, so one that was dismissed has a new id after these changes to the hub."""
    dismissed = [(one, ids) for one in _with_other_notes(workspace) if (ids := dismissed_in(one))]
    masking, wanted = workspace.settings.mask_secrets, {name for _one, ids in dismissed for name in ids}
    passages = (passage for change in changes if wanted for passage in passages_in(change.before or b"", masking))
    sentences = (one for passage in passages for one in sentences_in(passage.text) if id_of(one) in wanted)
    new_ids = {id_of(one): id_of(new) for one in sentences if (new := redactor.text(one)) != one}
    for one, ids in dismissed:
        if not ids.isdisjoint(new_ids):
            change_dismissed(one, lambda names: (new_ids.get(name, name) for name in names))


def _with_other_notes(workspace: Workspace) -> list[Workspace]:
    """Those that share the hub or the project, seen from each folder and harness that may have notes of its own."""
    related = [workspace]
    for number in models.Workspace.objects.values_list("pk", flat=True):
        with suppress(Refusal):  # its folder has gone
            other = workspace_by_id(number)
            related += [other] if other.root == workspace.root or (other.hub and other.hub == workspace.hub) else []
    views = [*related, *(replace(workspace, home=home) for home in known_homes())]
    for one in related:
        inner = (find_workspace(folder, one.home) for folder in set(_folders_in(one)) if os.path.isdir(folder))
        views += [view for view in inner if view.root == one.root]
    return list({tuple(note_files(view)): view for view in views}.values())


def _folders_in(workspace: Workspace) -> Iterator[str]:
    yield from workspace.folders
    yield from models.Session.objects.filter(workspace=workspace.record.pk).values_list("cwd", flat=True).distinct()
    for link in git_folder(workspace.root).glob("worktrees/*/gitdir"):
        yield str((link.parent / os.fsdecode(link.read_bytes()).strip()).parent)


def _files_of(workspace: Workspace) -> list[NoteFile]:
    return every_note_file(workspace) + [beside(note, outdated.NAME) for note in note_files(workspace)]


def _add_subfolders(found: Found, note: NoteFile, redactor: Redactor) -> None:
    depth = note.label.count("/") - 1  # below the notes folder
    for folder in reversed(Path(note.path).parents[:depth]):
        if (old := folder.resolve()) not in found.folders and (name := redactor.name(old.name)) != old.name:
            found.claim(old, old.with_name(name))
            found.folders[old] = old.with_name(name)


def _require_secrets_stay_masked(note: NoteFile, old: str, new: str) -> None:
    """Notes are masked only as they are given, and "Ken" is part of the "token" that shows a value to be secret."""
    was_given, would_be_given = (mask_outgoing(text, secrets=True) for text in (old, new))
    values = (old[start:end] for start, end in secret_spans(old))
    if any(value in would_be_given and value not in was_given for value in values):
        message = _("A secret in %s would no longer be masked. Remove it or put it in <private> tags, then try again.")
        raise Refusal(message % note.path, 409)
