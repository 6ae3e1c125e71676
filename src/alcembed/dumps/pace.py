"""Giving up on a reply that trickles. httpx only limits the wait for each single read."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import httpx

# At this rate, a small Wikipedia would take hours, and English over three months.
SLOWEST_BYTES_PER_SECOND = 5_000
WINDOW_SECONDS = 60.0


class Trickle(httpx.TimeoutException):
    """The server goes on sending, but too slowly to be of use."""


class _Watchdog(threading.Thread):
    """Cuts the connection after a window that brought too little, also amid the headers."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.response: httpx.Response | None = None
        self.finished = threading.Event()
        self.has_cut = False
        self._socket: socket.socket | None = None

    def trace(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(("connect_tcp.complete", "start_tls.complete")):
            self._socket = details["return_value"].get_extra_info("socket")

    def run(self) -> None:
        before = 0
        while not self.finished.wait(WINDOW_SECONDS):
            received = self.response.num_bytes_downloaded if self.response else 0
            if self._socket and received - before < SLOWEST_BYTES_PER_SECOND * WINDOW_SECONDS:
                self.has_cut = True
                with suppress(OSError):
                    # Beneath TLS, whose state belongs to the thread that reads.
                    socket.socket.shutdown(self._socket, socket.SHUT_RDWR)
            before = received


@contextmanager
def paced_get(
    client: httpx.Client, url: str, headers: dict[str, str] | None = None
) -> Iterator[httpx.Response]:
    """A streamed reply. The client must not keep connections alive, so that we see each socket."""
    watchdog = _Watchdog()
    watchdog.start()
    try:
        tracing = {"trace": watchdog.trace}
        with client.stream("GET", url, headers=headers, extensions=tracing) as watchdog.response:
            yield watchdog.response
    except httpx.TransportError:
        if not watchdog.has_cut:
            raise
    finally:
        watchdog.finished.set()
    # A reply of no stated length ends without an error when it is cut.
    if watchdog.has_cut:
        raise Trickle(f"slower than {SLOWEST_BYTES_PER_SECOND / 1000:g} kB/s")
