"""Telling the server to stop."""

import os
import signal
import sys

import psutil
import pytest

from memorydash.server.process import ServerProcess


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
