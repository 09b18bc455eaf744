"""Asking the hub again when it says that it is busy or has failed."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")

_WAITS = (1, 3)  # seconds before the second try and the third
_LONGEST_WAIT = 60  # however long the hub asks for


def retrying(call: Callable[[], Result]) -> Result:
    """Repeat a call that ends in HTTP 429 or 5xx. Any other failure is final."""
    for wait in _WAITS:
        try:
            return call()
        except Exception as error:  # The hub's HTTP clients share no base class.
            status = http_status(error) or 0
            if status != 429 and status < 500:
                raise
            asked = _response(error).headers.get("Retry-After", "")
            time.sleep(min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait)
    return call()


def http_status(error: BaseException) -> int | None:
    return getattr(_response(error), "status_code", None)


def _response(error: BaseException | None) -> Any:
    """The reply behind an error, which the libraries may have wrapped in another."""
    if error is None:
        return None
    response = getattr(error, "response", None)
    return _response(error.__cause__) if response is None else response
