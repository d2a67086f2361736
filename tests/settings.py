"""The product's settings, kept away from the user's state folder."""

import atexit
import os
import shutil
import tempfile

os.environ["MEMORYDASH_HOME"] = tempfile.mkdtemp(prefix="memorydash-tests-")
atexit.register(shutil.rmtree, os.environ["MEMORYDASH_HOME"], ignore_errors=True)

from memorydash.settings import *  # noqa: F403
from memorydash.settings import DATABASES, STATE_DIR

# A file, since the product's threads each open their own connection.
DATABASES["default"]["TEST"] = {"NAME": str(STATE_DIR / "test.sqlite3")}
