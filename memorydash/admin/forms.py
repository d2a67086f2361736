"""The forms of Settings."""

import os
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from memorydash.hub.discovery import named_hub
from memorydash.models import OVERRIDABLE
from memorydash.workspaces import pausing
from memorydash.workspaces.configuration import stored_configuration


class ChangesOnlyForm(forms.ModelForm):  # type: ignore[type-arg]
    """Carries the values that it was opened with, so that saving a stale form undoes nothing."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for name, field in self.fields.items():
            field.show_hidden_initial = not self.is_bound or self.add_initial_prefix(name) in self.data


class WorkspaceForm(ChangesOnlyForm):
    paused = forms.BooleanField(
        label=_("Paused"),
        required=False,
        help_text=_("Sessions get no memory, and what is said meanwhile is never saved."),
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if not self.is_bound:
            self.initial["paused"] = bool(self.instance.pk) and pausing.is_paused(self.instance.path)
        configuration = stored_configuration()
        for name in OVERRIDABLE:
            _show_inherited(self.fields[name], getattr(configuration, name))

    def clean(self) -> dict[str, Any]:
        """Only what was changed, so that a project on a disk that is not plugged in can still be paused."""
        super().clean()
        values, changed = self.cleaned_data, self.changed_data
        if not os.path.isabs(folder := os.path.expanduser(values.get("path", ""))):
            return values
        if "path" in changed and not os.path.isdir(folder):
            self.add_error("path", _("There is no folder %s. Check the path.") % folder)
        if "hub_path" in changed and values.get("hub_path") and not named_hub(values["hub_path"], folder)[0]:
            message = _("There is no hub at %s. Give the path of a .memoryhub folder, or leave this empty.")
            self.add_error("hub_path", message % _absolute(folder, values["hub_path"]))
        if "notes_folder" in changed and values.get("notes_folder"):
            notes = _absolute(folder, values["notes_folder"])
            # The first note creates the folder itself.
            if not os.path.isdir(notes if os.path.lexists(notes) else os.path.dirname(notes)):
                self.add_error("notes_folder", _("There is no folder %s. Check the path.") % notes)
        return values


def _absolute(folder: str, path: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(path)))


def _show_inherited(field: forms.Field, value: Any) -> None:
    """Makes the empty choice say what applies then."""
    inherited, switch = _("As for all workspaces: %s"), {True: _("on"), False: _("off")}
    if isinstance(field, forms.NullBooleanField):
        field.widget.choices = [
            ("unknown", inherited % switch[value]),
            ("true", switch[True]),
            ("false", switch[False]),
        ]
    elif isinstance(field, forms.ChoiceField):
        labels = dict(field.widget.choices) | {"": ""}
        field.choices = list((labels | {"": inherited % labels[value]}).items())
    else:
        field.widget.attrs["placeholder"] = inherited % (_("none") if value is None else f"{value:,}")
