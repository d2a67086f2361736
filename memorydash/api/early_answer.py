"""An answer that does not wait for the bookkeeping."""

from collections.abc import Callable
from typing import Any, override

from django.http import JsonResponse


class EarlyAnswer(JsonResponse):
    """`afterwards` is called once it is sent, and before its connection closes or takes another request."""

    def __init__(self, data: dict[str, Any], afterwards: Callable[[], object]) -> None:
        super().__init__(data)
        self._afterwards = afterwards

    @override
    def close(self) -> None:
        try:
            self._afterwards()
        finally:
            super().close()
