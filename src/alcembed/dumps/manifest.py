"""Finding one of Wikimedia's monthly content exports, and listing its parts."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx

from alcembed.dumps.http import WAY_ROUND, NotFound, open_client, shown, with_retries
from alcembed.dumps.settings import DownloadSettings
from alcembed.errors import AlcembedError
from alcembed.runtime.files import Record, read_record

MONTHS_SEARCHED = 12
# English lists about 2 kB.
LONGEST_LIST_BYTES = 1 << 20

_LIST_LINE = re.compile(r"([0-9a-fA-F]{64}) [ *]?(?:\./)?(.+)")
_PLAIN_NAME = re.compile(r"\w[\w.-]{0,199}", re.ASCII)
_PART_NAME = re.compile(r"(\w+)-(\d{4}-\d\d-\d\d)-((?:[pr]\d+)+)\.xml\.bz2", re.ASCII)


def resolve_dump(database: str, dump: str, settings: DownloadSettings) -> Record:
    """The manifest of the export of that date, or of the newest finished one for `latest`."""
    if not re.fullmatch(r"[a-z0-9_]+", database):
        raise AlcembedError(f"`{database}` is not a database's name, such as mtwiki.")
    with open_client() as client:
        for date in recent_months() if dump == "latest" else [dump]:
            folder = settings.origin.format(db=database, date=date)
            listing = _read(client, folder + "SHA256SUMS")
            if listing is not None:
                parts = _parse(listing, database, date, shown(folder + "SHA256SUMS"))
                return {"database": database, "date": date, "parts": parts}
        if dump == "latest":
            raise AlcembedError(
                f"No finished export of {database} in the last {MONTHS_SEARCHED} months, back to "
                f"{shown(folder)}. The layout may have changed: correct `download.origin`, or "
                f"{WAY_ROUND}."
            )
        if dump >= next(recent_months()) or _read(client, folder) is not None:
            raise AlcembedError(
                f"The {dump} export of {database} is not finished: {shown(folder)} has no "
                f"SHA256SUMS. Wait for it, set `dump: latest`, or {WAY_ROUND}."
            )
    raise expired(database, dump, folder)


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
    """The start of a small text file, or None if the server has none."""

    def request() -> str:
        body = b""
        with client.stream("GET", url) as response:
            for chunk in response.raise_for_status().iter_bytes():
                body += chunk
                if len(body) > LONGEST_LIST_BYTES:
                    raise _unexpected(shown(url), f"is over {LONGEST_LIST_BYTES:,} bytes long")
        return body.decode("utf-8-sig", "replace")

    try:
        return with_retries(url, request)
    except NotFound:
        return None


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
