"""What the doors need to know of the process that serves them."""

import os
import secrets
import threading
import time
from dataclasses import dataclass, field
from datetime import datetime

from memorydash.server.address import Address


@dataclass
class ServerProcess:
    address: Address = field(default_factory=lambda: Address("", secrets.token_urlsafe(32), os.getpid()))
    build: str = ""
    began: datetime = field(default_factory=datetime.now)
    last_request: float = field(default_factory=time.monotonic)
    ending: threading.Event = field(default_factory=threading.Event)
    told_to_stop: bool = False

    @property
    def restart(self) -> bool:
        return self.ending.is_set() and not self.told_to_stop

    def end(self, *, restart: bool = False) -> None:
        if not restart:
            self.told_to_stop = True
        self.ending.set()


this_server = ServerProcess()
