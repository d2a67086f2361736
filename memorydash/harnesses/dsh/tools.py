"""The six tools, as the model is told of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from memorydash.errors import Refusal
from memorydash.harnesses.dsh.fields import Field, checked

LONGEST_NAME = 400


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    fields: tuple[Field, ...] = ()

    def definition(self) -> dict[str, object]:
        parameters = {
            "type": "object",
            "properties": {field.name: field.schema() for field in self.fields},
            "required": [field.name for field in self.fields if field.required],
            "additionalProperties": False,
        }
        return {"name": self.name, "description": self.description, "parameters": parameters}

    def arguments(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The harness passes on whatever the model wrote."""
        names = [field.name for field in self.fields]
        if unknown := [key for key in given if key not in names]:
            takes = f"Use only: {', '.join(names)}." if names else "Call it with no arguments."
            raise Refusal(f"{self.name} has no argument `{unknown[0][:80]}`. {takes}")
        return checked(given, self.fields)


TOOLS = {
    tool.name: tool
    for tool in (
        Tool(
            "mh_load",
            "Load saved sessions from the project's memory into this conversation. With no arguments, "
            "every session of the current checkpoint, its parents and its links. Recent memory was "
            "already given at session start, so prefer mh_search and then load only the hits.",
            (
                Field("checkpoints", "array", "Checkpoints to load in place of the current one."),
                Field("sessions", "array", "Single sessions, as the checkpoint/file ids that mh_search gives."),
                Field("budget", "integer", "At most this many tokens, newest first. No limit if absent.", low=1),
                Field("links", "boolean", "Also load linked checkpoints. True if absent."),
                Field("tree", "boolean", "Also load every sub-checkpoint of the same top-level checkpoint."),
            ),
        ),
        Tool(
            "mh_save",
            "Save this session to the project's memory now: its dialog, or a summary that you write in "
            "its place. Saving again updates the same file.",
            (
                Field("checkpoint", "string", "Move the session to this existing checkpoint.", high=LONGEST_NAME),
                Field("summary", "string", "Markdown that replaces the dialog so far.", high=1_000_000),
            ),
        ),
        Tool("mh_status", "Show the current checkpoint, what loads with it, and whether this session is saved."),
        Tool("mh_list", "List the checkpoints of the project's memory, with their session counts and links."),
        Tool(
            "mh_search",
            "Search every saved session of this project, best first, with the matching passages. "
            "Use it when the user refers to earlier work that is not in this conversation.",
            (
                Field("query", "string", "Words, a question, an identifier or a path.", required=True),
                Field("limit", "integer", "How many sessions, up to 50. 10 if absent.", low=1),
            ),
        ),
        Tool(
            "mh_checkpoint",
            "Create a checkpoint and make it current, when the user starts a new stage of work. With no "
            "arguments, the next stage of the hub's template. mh_save with its name takes this session along.",
            (
                Field("name", "string", "The new checkpoint's name.", high=LONGEST_NAME),
                Field("under", "string", "Make it a sub-checkpoint of this checkpoint.", high=LONGEST_NAME),
                Field("at", "string", "Make it another take at this stage, such as design-2.", high=LONGEST_NAME),
            ),
        ),
    )
}
