"""The commands that run our own Python."""

import sys

# -P keeps the working directory, and so the project's own modules, off the import path.
PYTHON = [sys.executable, "-P", "-m"]
SERVE = [*PYTHON, "memorydash", "serve", "--background"]
