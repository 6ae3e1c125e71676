"""Polite and patient requests: one connection, a proper User-Agent, and retries."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from time import monotonic, sleep, time
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type

from alcembed.dumps.pace import SLOWEST_BYTES_PER_SECOND, Trickle
from alcembed.errors import AlcembedError
from alcembed.runtime.progress import log

WAY_ROUND = "download the dump yourself and list its files under `dump_files`"

ATTEMPTS = 9
# A host that is out of reach, trickles or sends something else is seldom mended within minutes.
FEW_ATTEMPTS = 3
FIRST_WAIT_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 3600.0
SILENCE_SECONDS = 60.0

_UNREACHABLE = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)

Result = TypeVar("Result")


class NotFound(AlcembedError):
    """The server has no such file. Callers know best what that means."""


class Refused(AlcembedError):
    """The server has answered, and will not give the file."""


class WrongReply(httpx.HTTPError):
    """The server reports success, but sends something else, such as a page for signing in."""


@contextmanager
def open_client(contact: str | None) -> Iterator[httpx.Client]:
    comment = quote(contact or "research tool for word embeddings", " @:/+;,<>?=&%#'")
    agent = f"alcembed/{version('alcembed')} ({comment}) httpx/{httpx.__version__}"
    try:
        client = httpx.Client(
            headers={"User-Agent": agent, "Accept-Encoding": "identity"},
            limits=httpx.Limits(max_connections=1, max_keepalive_connections=0),
            timeout=httpx.Timeout(SILENCE_SECONDS, connect=15),
            follow_redirects=True,
        )
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise AlcembedError(
            f"Cannot use the proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY: {error}"
        ) from error
    with client:
        yield client


def shown(url: str) -> str:
    """The address for a message or a log, without its password."""
    return str(httpx.URL(url).copy_with(username=None, password=None))


def with_retries(
    url: str, request: Callable[[], Result], received: Callable[[], int] = lambda: 0
) -> Result:
    """Repeat `request` while it fails in a way that may pass, or while `received` grows apace."""
    before, started = received(), monotonic()

    def wait(state: RetryCallState) -> float:
        # A few bytes for each connection would otherwise keep us going for ever.
        seconds = monotonic() - started + FIRST_WAIT_SECONDS
        if received() - before >= SLOWEST_BYTES_PER_SECOND * seconds:
            state.attempt_number = 1
        return _retry_after(_error(state)) or FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1)

    def attempt() -> Result:
        nonlocal before, started
        before, started = received(), monotonic()
        return request()

    retrying = Retrying(
        retry=retry_if_exception_type(httpx.HTTPError),
        wait=wait,
        stop=lambda state: (
            state.attempt_number >= _attempts_for(_error(state))
            or state.upcoming_sleep > LONGEST_WAIT_SECONDS
        ),
        before_sleep=lambda state: log(
            f"{shown(url)}: {_cause(_error(state))}; trying again in {state.upcoming_sleep:.0f} s"
        ),
        sleep=sleep,
        reraise=True,
    )
    try:
        return retrying(attempt)
    except httpx.HTTPError as error:
        raise _explained(shown(url), error) from error


def _error(state: RetryCallState) -> Any:
    return state.outcome and state.outcome.exception()


def _status(error: httpx.HTTPError) -> int:
    return error.response.status_code if isinstance(error, httpx.HTTPStatusError) else 0


def _is_busy(error: httpx.HTTPError) -> bool:
    return _status(error) in (408, 429) or _status(error) >= 500


def _attempts_for(error: httpx.HTTPError) -> int:
    if isinstance(error, (*_UNREACHABLE, Trickle, WrongReply)):
        return FEW_ATTEMPTS
    return ATTEMPTS if _is_busy(error) or isinstance(error, httpx.TransportError) else 1


def _retry_after(error: httpx.HTTPError) -> float:
    """The seconds that the server asked for, as a number or as a date, or 0."""
    if not isinstance(error, httpx.HTTPStatusError):
        return 0
    value = error.response.headers.get("Retry-After", "").strip()
    if value.isdecimal():
        return float(value)
    moment = parsedate_tz(value)
    return max(mktime_tz(moment) - time(), 0) if moment else 0


def _cause(error: httpx.HTTPError) -> str:
    return f"HTTP {_status(error)}" if _status(error) else str(error) or type(error).__name__


def _explained(url: str, error: httpx.HTTPError) -> AlcembedError:
    cause = _cause(error)
    if _status(error) in (404, 410):
        return NotFound(f"{url} does not exist.")
    if isinstance(error, _UNREACHABLE):
        return AlcembedError(
            f"No connection to {url} ({cause}). Check the network and HTTPS_PROXY, or {WAY_ROUND}."
        )
    if isinstance(error, WrongReply):
        return AlcembedError(
            f"The server does not send {url} ({cause}). It may be under maintenance, or your "
            "network may want you to sign in. Run again later, which goes on where this stopped."
        )
    if _attempts_for(error) > 1:
        return AlcembedError(
            f"The server keeps failing on {url} ({cause}). Run again later, which goes on where "
            "this stopped, or set `download.mirror`."
        )
    return Refused(
        f"The server refused {url} ({cause}). Check `download.origin`, put your e-mail address "
        f"in `download.contact` for Wikimedia to see, or {WAY_ROUND}."
    )
