"""The six tools' answers: short, and bounded on any hub."""

from collections.abc import Callable, Sequence
from typing import Any

from memorydash.api.caller import parse_caller
from memorydash.giving.blocks import session_tokens
from memorydash.giving.escaping import escape
from memorydash.giving.load import load
from memorydash.harnesses.dsh.fields import Field, checked
from memorydash.harnesses.dsh.tools import TOOLS
from memorydash.models import SaveState
from memorydash.saving.save import By, save
from memorydash.saving.status import save_status
from memorydash.workspaces import checkpoints as workspaces
from memorydash.workspaces.overview import Line, as_tree, describe
from memorydash.workspaces.workspace import Caller, locate

type Answer = dict[str, str]

LISTED = 60
NAMED = 10
RESULTS_WITH_TWO_PASSAGES = 10


def mh_load(caller: Caller, **arguments: Any) -> Answer:
    loaded = load(caller, **arguments)
    origin = f" from {_some(loaded.checkpoints)}" if loaded.checkpoints else ""
    lines = [f"Loaded {loaded.whole:,} of {loaded.selected:,} sessions{origin}."]
    if loaded.memory.text:
        lines.append("They follow as a message of their own.")
    if loaded.whole < loaded.selected:
        limit = "the room left in the context window" if loaded.window_was_the_limit else "the budget"
        lines.append(f"Only the newest that fit {limit} were taken.")
    text = "\n".join([" ".join(lines), *loaded.notices, loaded.receipt])
    return {"text": text, "context": loaded.memory.text} if loaded.memory.text else {"text": text}


def mh_save(caller: Caller, **arguments: Any) -> Answer:
    return {"text": str(save(caller, By.MODEL, **arguments))}


def mh_status(caller: Caller) -> Answer:
    place = locate(caller)
    catalog = place.catalog()
    loaded = sum(len(checkpoint.files) for checkpoint in catalog.loaded)
    lines = [
        f"Hub: {catalog.hub}" + (" (shared with other projects)" if place.needs_consent else ""),
        f"Current checkpoint: {catalog.current.name}" if catalog.current else catalog.why_no(None),
        f"Loads: {_some([checkpoint.name for checkpoint in catalog.loaded]) or 'nothing'} ({loaded:,} sessions)",
        f"In all: {len(catalog.checkpoints):,} checkpoints, {catalog.total:,} sessions, "
        f"{catalog.skipped.total():,} skipped",
    ]
    status = save_status(place)
    state = str(status.outcome) if status.outcome and status.outcome.saved else f"{status.state.label}."
    if status.state is SaveState.PENDING:
        state += (
            f" The last save failed: {status.failure}" if status.failure else " The rest follows when the turn ends."
        )
    lines.append(f"This session: {state}")
    if place.paused:
        lines.append("Memory is paused for this workspace.")
    return {"text": "\n".join([*lines, *catalog.notices[:NAMED]])}


def mh_list(caller: Caller) -> Answer:
    catalog = locate(caller).catalog()
    tree = as_tree(catalog)
    shown = tree[:LISTED]
    if catalog.current and catalog.current not in shown:
        shown[-1] = catalog.current
    lines = [_line(line) for line in describe(catalog, shown)] or [
        "No checkpoints yet. Call mh_checkpoint with a name."
    ]
    if len(tree) > LISTED:
        lines.append(f"{len(tree) - LISTED:,} older checkpoints are not listed. mh_search covers them too.")
    return {"text": "\n".join([*lines, *catalog.broken.values()])}


def mh_search(caller: Caller, *, query: str, **limit: int) -> Answer:
    place = locate(caller)
    place.require_unpaused()
    results = workspaces.search(place, query, **limit)
    if not results:
        return {
            "text": "No saved session matches. Try other words." if query.strip() else "Give some words to search for."
        }
    lines = []
    for number, result in enumerate(results, 1):
        session, tokens = result.session, session_tokens(result.session, result.contents)
        facts = filter(None, [session.date, f"{tokens:,} tokens", "skipped" if result.skipped else ""])
        lines.append(f"{number}. {session.id} ({', '.join(facts)})")
        for excerpt in result.excerpts[: 2 if number <= RESULTS_WITH_TWO_PASSAGES else 1]:
            lines.append(f"   {f'exchange {excerpt.number}' if excerpt.number else 'summary'}: {excerpt}")
    return {"text": "\n".join([*lines, "To read one whole, pass its id to mh_load as `sessions`."])}


def mh_checkpoint(caller: Caller, **arguments: Any) -> Answer:
    place = locate(caller)
    place.require_unpaused()
    place.require_consent()
    name = workspaces.create_checkpoint(place, **arguments)
    return {"text": f'Created {name} and made it current. To take this session there: mh_save, checkpoint "{name}".'}


def _line(line: Line) -> str:
    facts = [
        f"{len(line.checkpoint.files):,} sessions",
        line.skipped and f"{line.skipped:,} skipped",
        line.last_save and f"last {line.last_save}",
        line.links and f"linked with {_some(line.links, 3)}",
    ]
    return f"{line.checkpoint.name}{' (current)' if line.current else ''}: {', '.join(map(str, filter(None, facts)))}"


def _some(names: Sequence[str], most: int = NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def _door(answer: Callable[..., Answer]) -> Callable[[dict[str, Any]], Answer]:
    def door(body: dict[str, Any]) -> Answer:
        given = checked(body, [Field("arguments", "object")]).get("arguments", {})
        result = answer(parse_caller(body), **TOOLS[answer.__name__].arguments(given))
        return result | {"text": escape(result["text"])}

    return door


DOORS = {tool.__name__: _door(tool) for tool in (mh_load, mh_save, mh_status, mh_list, mh_search, mh_checkpoint)}
