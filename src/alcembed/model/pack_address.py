"""A pack's address on the web, which may end in its checksum, and its download."""

import logging
import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from alcembed.errors import AlcembedError
from alcembed.model.pack import MEGABYTE
from alcembed.runtime.progress import Advance, log, progress

_PIN = "sha256="
_SILENCE_SECONDS = 60
_BLOCK_BYTES = 1 << 18


def is_address(source: str) -> bool:
    return source.lstrip().lower().startswith(("http://", "https://"))


def pinned(address: str, checksum: str) -> str:
    """An address that gives this very file, or an error. Browsers and servers ignore the end."""
    return f"{address}#{_PIN}{checksum}"


@dataclass(frozen=True)
class Address:
    url: str
    checksum: str | None

    @classmethod
    def parse(cls, text: str) -> Self:
        url, _, fragment = text.strip().partition("#")
        found = re.fullmatch(_PIN + "([0-9a-f]{64})", fragment.lower())
        address = cls(url, found and found[1])
        if fragment and not found:
            raise AlcembedError(
                f"The checksum after {address.shown} is cut short or mistyped: "
                f"#{_PIN} takes 64 characters. Copy the whole address."
            )
        return address

    @property
    def shown(self) -> str:
        """Without a password or a query, which may hold a key."""
        return re.sub(r"//[^/]*@", "//", self.url.partition("?")[0], count=1)

    @property
    def file_name(self) -> str:
        return self.shown.rpartition("/")[2]

    def fetch(self, path: Path) -> None:
        # Both are slow to import, and a pack is fetched only once.
        import pooch
        import requests

        log(f"Fetching {self.shown}")
        # Its notes would repeat the address, with any password.
        pooch.get_logger().addFilter(quiet := lambda note: note.levelno > logging.INFO)
        try:
            with _Download() as bar:
                get = pooch.HTTPDownloader(bar, _BLOCK_BYTES, timeout=_SILENCE_SECONDS)
                known = self.checksum and f"sha256:{self.checksum}"
                pooch.retrieve(self.url, known, path.name, path.parent, downloader=get)
        except requests.HTTPError as error:
            status = getattr(error.response, "status_code", "error")
            raise AlcembedError(
                f"The server does not give {self.shown} (HTTP {status}). "
                "Check the address, or download the pack in a browser and give its path."
            ) from None
        except requests.RequestException as error:
            raise AlcembedError(
                f"Could not fetch {self.shown} ({type(error).__name__}). "
                "Check the address and the network, and try again."
            ) from None
        except ValueError as error:
            cause = "does not have the checksum in its address" if self.checksum else "is invalid"
            raise AlcembedError(
                f"{self.shown} {cause}. If the pack has been replaced, take its new address "
                "from the page that lists it."
            ) from error
        finally:
            pooch.get_logger().removeFilter(quiet)


class _Download(ExitStack):
    """Our progress, as the bar that pooch expects. It sets `total`, in bytes, if that is known."""

    total = 0
    _advance: Advance | None = None

    def update(self, size: int) -> None:
        if self._advance is None:
            shown = progress("download", self.total / MEGABYTE, "MB", visible=self.total > 0)
            self._advance = self.enter_context(shown)
        self._advance(size / MEGABYTE)

    def reset(self) -> None:
        """pooch ends by counting the whole file again."""
        self._advance = lambda amount: None
