"""Finding one of Wikimedia's monthly content exports, and listing its parts."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import regex

from alcembed.dumps.http import WAY_ROUND, NotFound, Refused, open_client, shown, with_retries
from alcembed.dumps.pace import paced_get
from alcembed.dumps.settings import DownloadSettings
from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record, read_record
from alcembed.runtime.progress import log

MONTHS_SEARCHED = 12
# English lists about 2 kB.
LONGEST_LIST_BYTES = 1 << 20

_LIST_LINE = re.compile(r"([0-9a-fA-F]{64}) [ *]?(?:\./)?(.+)")
_PLAIN_NAME = re.compile(r"\w[\w.-]{0,199}", re.ASCII)
_PART_NAME = re.compile(r"(\w+)-(\d{4}-\d\d-\d\d)-((?:[pr]\d+)+)\.xml\.bz2", re.ASCII)


class _Unfinished(Exception):
    """The list of an export is there, but not all of it."""


def resolve_dump(database: str, dump: str, settings: DownloadSettings) -> Record:
    """The manifest of the export of that date, or of the newest finished one for `latest`."""
    if not re.fullmatch(r"[a-z0-9_]+", database):
        raise AlcembedError(f"`{database}` is not a database's name, such as mtwiki.")
    with open_client(settings.contact) as client:
        for date in recent_months() if dump == "latest" else [dump]:
            folder = settings.origin.format(db=database, date=date)
            try:
                if parts := _listed_parts(client, folder, database, date):
                    return {"database": database, "date": date, "parts": parts}
            except _Unfinished as error:
                cause = f"{shown(folder)}SHA256SUMS {error}"
                if dump != "latest":
                    raise _not_finished(database, dump, cause) from error
                log(f"{cause}, so that export is not finished; going back a month")
        if dump == "latest":
            raise AlcembedError(
                f"No finished export of {database} in the last {MONTHS_SEARCHED} months, back to "
                f"{shown(folder)}. The layout may have changed: correct `download.origin`, or "
                f"{WAY_ROUND}."
            )
        if dump >= next(recent_months()) or _read(client, folder) is not None:
            raise _not_finished(database, dump, f"{shown(folder)} has no SHA256SUMS")
    raise expired(database, dump, folder)


def _listed_parts(client: httpx.Client, folder: str, database: str, date: str) -> list[Record]:
    """All parts of the export in `folder`, or none if it has no list."""
    listing = _read(client, folder + "SHA256SUMS")
    if listing is None:
        return []
    if not listing.strip():
        raise _Unfinished("is empty")
    part_name = rf"{database}-{date}-(?:[pr]\d+)+\.xml\.bz2"
    last_line = listing.rpartition("\n")[2]
    begun = regex.fullmatch(rf"[0-9a-fA-F]{{64}} [ *]?(?:\./)?{part_name}", last_line, partial=True)
    if last_line and begun and begun.partial:
        raise _Unfinished("is cut short within a line")
    parts = _parse(listing, database, date, shown(folder + "SHA256SUMS"))
    # A list that is cut between two lines looks whole. Only the folder's index can tell.
    try:
        in_folder = set(re.findall(rf"{part_name}(?![\w.])", _read(client, folder) or ""))
    except Refused:
        in_folder = set()
    if not in_folder:
        log(f"{shown(folder)} has no index of its files, against which to check SHA256SUMS")
    if missing := in_folder - {part["name"] for part in parts}:
        raise _Unfinished(f"is cut short (it lacks {min(missing)})")
    return parts


def _not_finished(database: str, date: str, cause: str) -> AlcembedError:
    return AlcembedError(
        f"The {date} export of {database} is not finished: {cause}. "
        f"Wait for it, set `dump: latest`, or {WAY_ROUND}."
    )


def expired(database: str, date: str, url: str) -> AlcembedError:
    return AlcembedError(
        f"The {date} export of {database} is not at {shown(url)}: exports expire after about "
        f"three months. Set `dump` to a newer date, refresh `dump: latest`, or {WAY_ROUND}."
    )


def recent_months() -> Iterator[str]:
    """The first days of this month and of those before it."""
    day = datetime.now(UTC).date()
    for _ in range(MONTHS_SEARCHED):
        yield day.replace(day=1).isoformat()
        day = day.replace(day=1) - timedelta(days=1)


def read_manifest(path: Path) -> Record:
    try:
        manifest = read_record(path)
        listing = "\n".join(f"{part['sha256']}  {part['name']}" for part in manifest["parts"])
        parts = _parse(listing, manifest["database"], manifest["date"], str(path))
    except (ValueError, KeyError, TypeError) as error:
        raise AlcembedError(
            f"{path} is not a dump's manifest. Delete it, and `resolve_dump` writes it again."
        ) from error
    return manifest | {"parts": parts}


def _read(client: httpx.Client, url: str) -> str | None:
    """A small text file, or None if the server has none."""

    def request() -> tuple[bytes, bool]:
        body = b""
        with paced_get(client, url) as response:
            for chunk in response.raise_for_status().iter_bytes():
                body += chunk
                if len(body) > LONGEST_LIST_BYTES:
                    raise _unexpected(shown(url), f"is over {LONGEST_LIST_BYTES:,} bytes long")
        return body, "Content-Length" in response.headers or "Transfer-Encoding" in response.headers

    try:
        body, has_marked_end = with_retries(url, request)
        if not has_marked_end:  # a broken connection then looks like the end of the file
            body = max(body, with_retries(url, request)[0], key=len)
    except NotFound:
        return None
    return body.decode("utf-8-sig", "replace")


def _parse(listing: str, database: str, date: str, source: str) -> list[Record]:
    """The parts in a list of `sha256sum`'s format, in the order of their pages."""
    parts: dict[tuple[int, ...], Record] = {}
    for line in filter(None, map(str.strip, listing.splitlines())):
        entry = _LIST_LINE.fullmatch(line)
        if not entry:
            raise _unexpected(source, f"has the line {line[:60]!r}, which is no checksum")
        checksum, name = entry.groups()
        if not _PLAIN_NAME.fullmatch(name):
            raise _unexpected(source, f"lists the unsafe file name {name[:60]!r}")
        if ".xml" not in name:
            continue
        part = _PART_NAME.fullmatch(name)
        if not part or (part[1], part[2]) != (database, date):
            raise _unexpected(source, f"lists {name}, not {database}-{date}-p…p….xml.bz2")
        numbers = tuple(map(int, re.findall(r"\d+", part[3])))
        if numbers in parts:
            raise _unexpected(source, f"lists {name} twice")
        parts[numbers] = {"name": name, "sha256": checksum.lower()}
    if not parts:
        raise _unexpected(source, "lists no part")
    return [parts[numbers] for numbers in sorted(parts)]


def _unexpected(source: str, problem: str) -> AlcembedError:
    return AlcembedError(
        f"Unexpected layout: {source} {problem}. Check `download.origin`, or {WAY_ROUND}."
    )
