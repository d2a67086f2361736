"""Telling the server to stop."""

import os
import random
import shutil
import signal
import sqlite3
import sys
from contextlib import closing

import psutil
import pytest

from memorydash.server.process import ServerProcess
from tests.support.make_hub import Prose


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_ends_the_server_whichever_thread_gets_it(server, number):
    server.link()
    pid = server.process.pid
    others = [thread.id for thread in psutil.Process(pid).threads() if thread.id != pid]
    # Linux offers a signal first to the thread whose id it was sent to. Elsewhere that id is no process id.
    os.kill(min(others) if sys.platform == "linux" else pid, number)
    assert server.process.wait(15) == 0


@pytest.mark.parametrize("restarts", [(False, True), (True, False)])
def test_a_request_to_stop_outweighs_one_to_restart(restarts):
    this_server = ServerProcess()
    for restart in restarts:
        this_server.end(restart=restart)
    assert not this_server.restart


@pytest.mark.parametrize("_attempt", range(3))
def test_a_server_that_is_indexing_ends_cleanly(server, _attempt):
    project = server.project().with_hub()
    prose = Prose(random.Random(1))
    for name in range(60):
        exchanges = (f"## User {n}\n\nwalrus\n\n## Agent {n}\n\n{prose.block(False)}\n\n" for n in range(1, 400))
        (next(project.hub.glob("checkpoints/*")) / f"2026-03-01_1200_{name}.md").write_text("".join(exchanges))
    assert "still being indexed" in str(project.start(prompt="Where is the walrus?")["notices"])
    server.process.terminate()
    assert server.process.wait(30) == 0


def test_a_stopped_server_leaves_its_database_in_one_file(server, tmp_path):
    server.project().with_hub().start("kept")
    server.close()
    with closing(sqlite3.connect(shutil.copy(server.state / "memorydash.sqlite3", tmp_path))) as db:
        assert db.execute("SELECT id FROM memorydash_session").fetchall() == [("kept",)]
