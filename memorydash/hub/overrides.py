"""The git settings that we overrule, since they would run a program, or alter or fail our commits."""

import os

FIXED = {
    # These run programs.
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.alternateRefsCommand": "true",
    "commit.gpgSign": "false",
    "log.showSignature": "false",
    "protocol.ext.allow": "never",
    "submodule.recurse": "false",
    "fetch.recurseSubmodules": "false",
    "push.recurseSubmodules": "no",
    # Git's own housekeeping expires reflogs, takes locks and outlives the command. See packing.py.
    "maintenance.auto": "false",
    "gc.auto": "0",
    # These alter or fail a commit.
    "core.fsync": "added,reference",
    "core.safecrlf": "false",
    "core.ignoreStat": "false",
    "commit.cleanup": "whitespace",
    "i18n.commitEncoding": "UTF-8",
    "diff.orderFile": os.devnull,
}
FALLBACK_IDENTITY = {"user.name": "memorydash", "user.email": "memorydash@localhost"}
# Switched off by event as well as by name, for a hook that is configured while a map is running.
HOOK_EVENTS = "pre-commit prepare-commit-msg commit-msg post-commit post-index-change reference-transaction".split()


def overrides(config: dict[str, tuple[str, str]]) -> dict[str, str]:
    """`config` has each setting's scope and value."""
    values = FIXED | {key: value for key, value in FALLBACK_IDENTITY.items() if key not in config}
    values |= {f"hook.{event}.enabled": "false" for event in HOOK_EVENTS}
    for key, (scope, _value) in config.items():
        section, (subject, _dot, name) = key.partition(".")[0], key.rpartition(".")
        is_the_hubs = scope in ("local", "worktree")
        if section == "hook" and name in ("command", "event"):
            values[f"{subject}.enabled"] = "false"
        elif is_the_hubs and section == "filter" and name in ("clean", "smudge", "process"):
            # One that is marked as required, such as for encryption, then fails the commit,
            # which is better than committing what it would have hidden.
            values[key] = ""
        elif is_the_hubs and section == "merge" and name == "driver":
            values[key] = "false"  # which reports a conflict
    return values
