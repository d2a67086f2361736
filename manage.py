#!/usr/bin/env python
import os

from django.conf import settings
from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memorydash.settings")
    settings.STATE_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    execute_from_command_line()
