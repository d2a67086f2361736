"""What the doors need to know of the process that serves them."""

import os
import secrets
import threading
import time
from dataclasses import dataclass, field
from datetime import datetime

from memorydash.server.address import Address


@dataclass
class Life:
    address: Address = field(default_factory=lambda: Address("", secrets.token_urlsafe(32), os.getpid()))
    build: str = ""
    began: datetime = field(default_factory=datetime.now)
    last_request: float = field(default_factory=time.monotonic)
    ending: threading.Event = field(default_factory=threading.Event)
    restart: bool = False

    def end(self, *, restart: bool = False) -> None:
        self.restart = restart
        self.ending.set()


life = Life()
