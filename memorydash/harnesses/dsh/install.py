"""Puts the plugin into a harness home, with all that it needs to know while no server runs."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

from django.conf import settings

from memorydash.files import write_atomically
from memorydash.harnesses.dsh.patch import PATCH_FILE, has_block, remove_block, with_block
from memorydash.harnesses.protocol import Offer

SOURCE = Path(__file__).with_name("plugin")
FOLDER = "memorydash-plugin"


def connect(home: str, offer: Offer) -> None:
    folder, patch = Path(home, FOLDER), Path(home, PATCH_FILE).resolve()
    # Worked out first, so that a patch file which cannot take the row leaves the home untouched.
    patched = with_block(patch, folder / "index.mjs")
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in _outdated_files(home, offer).items():
        write_atomically(folder / name, data)
    if not patch.exists() or patch.read_bytes() != patched:
        write_atomically(patch, patched)


def disconnect(home: str) -> None:
    remove_block(Path(home))
    if Path(home, FOLDER).exists():
        shutil.rmtree(Path(home, FOLDER))


def is_connected(home: str) -> bool:
    if not has_block(Path(home)):
        return False
    try:
        return bool(json.loads(Path(home, FOLDER, "manifest.json").read_bytes())["state"] == str(settings.STATE_DIR))
    except OSError, ValueError, KeyError, TypeError:
        return True  # a damaged plugin is ours to mend


def is_up_to_date(home: str, offer: Offer) -> bool:
    return not _outdated_files(home, offer)


def _outdated_files(home: str, offer: Offer) -> dict[str, bytes]:
    files = {path.name: path.read_bytes() for path in SOURCE.iterdir()}
    files["package.json"] = _json(_package(offer))
    files["manifest.json"] = _json({"home": home, "state": str(settings.STATE_DIR), **vars(offer)})
    installed = {path.name: path.read_bytes() for path in Path(home, FOLDER).glob("*.*")}
    return {name: data for name, data in files.items() if installed.get(name) != data}


def _package(offer: Offer) -> dict[str, object]:
    return {
        "name": "memorydash",
        "version": version("memorydash"),  # without one, dsh 0.1.5 fails every request to the model
        "private": True,
        "type": "module",
        "exports": {".": "./index.mjs", "./client": "./client.js"},
        **({"dsh": {"client": {"platform": "web"}}} if offer.tab else {}),
    }


def _json(value: object) -> bytes:
    return json.dumps(value, indent=1).encode()
