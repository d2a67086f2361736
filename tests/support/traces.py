"""Looks for a text in every byte that a folder holds."""

import subprocess


def traces(text, *folders):
    """The files that have it in their name or their bytes, in any letter case, and "git" for a hub's objects."""
    wanted = [text.lower().encode(encoding) for encoding in ("utf-8", "utf-16-le")]
    found = []
    for folder in folders:
        held = {path: path.read_bytes() if path.is_file() else b"" for path in folder.rglob("*")}
        held = {str(name := path.relative_to(folder)): bytes(name) + data for path, data in held.items()}
        if (folder / ".git").exists():
            command = ["git", "cat-file", "--batch-all-objects", "--batch"]
            held["git"] = subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
        found += [name for name, data in held.items() if any(one in data.lower() for one in wanted)]
    return found
