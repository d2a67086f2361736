"""Updates the Chinese catalogue from the source and compiles it. Needs gettext.

The compiled file is committed, so that users need no gettext. With --check, fails if either is out of date.
"""

import subprocess
import sys
from pathlib import Path

import polib

CATALOGUE = Path("memorydash/locale/zh_Hans/LC_MESSAGES/django.po")
COMPILED = CATALOGUE.with_suffix(".mo")


def main() -> None:
    before = CATALOGUE.read_bytes(), COMPILED.read_bytes()
    options = ["--locale=zh_Hans", "--no-location", "--no-obsolete", "--ignore=tests", "--verbosity=0"]
    subprocess.run([sys.executable, "manage.py", "makemessages", *options], check=True)
    catalogue = polib.pofile(str(CATALOGUE), wrapwidth=0)
    catalogue.metadata.pop("POT-Creation-Date", None)
    catalogue.sort(key=lambda entry: entry.msgid)
    catalogue.save()
    catalogue.save_as_mofile(str(COMPILED))
    if missing := [entry.msgid for entry in catalogue if not entry.translated()]:
        sys.exit("\n".join([f"Translate these in {CATALOGUE}:", *missing]))
    if "--check" in sys.argv and before != (CATALOGUE.read_bytes(), COMPILED.read_bytes()):
        sys.exit("The translations were out of date, and have been updated.")


if __name__ == "__main__":
    main()
