"""Where dumps come from, and which one is meant."""

import re
from datetime import date
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from alcembed.settings import Settings

ORIGIN_VARIABLE = "ALCEMBED_DUMP_ORIGIN"
CONTACT_VARIABLE = "ALCEMBED_CONTACT"
WIKIMEDIA_LAYOUT = "other/mediawiki_content_current/{db}/{date}/xml/bzip2/"
NO_CONTACT = (
    "Wikimedia asks who is downloading, and may refuse those who do not say. Give your e-mail "
    "address or web page as `download: {contact: you@example.org}` in the config, or in "
    f"{CONTACT_VARIABLE}. Setting it re-runs nothing."
)


def _folder_template(url: str) -> str:
    """A URL with `{db}` and `{date}`. One without either is a site laid out as Wikimedia's."""
    address = urlsplit(url)
    if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
        raise ValueError(f"`{url}` is not an http:// or https:// address")
    template = url.rstrip("/") + "/"
    if "{" not in template:
        return template + WIKIMEDIA_LAYOUT
    if set(re.findall(r"\{[^{}]*\}|[{}]", template)) != {"{db}", "{date}"}:
        raise ValueError(f"`{url}` must hold both {{db}} and {{date}} and no other braces")
    return template


def dump_choice(value: object) -> str:
    """`latest` or YYYY-MM-01, from a date as YAML, the legacy dumps or people spell it."""
    text = str(value).strip().lower()
    if text == "latest":
        return text
    spelled = re.fullmatch(r"(\d{4})[-/.]?(0[1-9]|1[0-2])(?:[-/.]?01)?", text)
    if not spelled:
        raise ValueError(
            f"`{value}` is neither `latest` nor the first day of a month, such as 2026-12-01"
        )
    return date(int(spelled[1]), int(spelled[2]), 1).isoformat()


FolderTemplate = Annotated[str, AfterValidator(_folder_template)]
DumpChoice = Annotated[str, BeforeValidator(dump_choice)]


class DownloadSettings(Settings):
    contact: str | None = Field(
        None,
        description="Your e-mail address or web page. Wikimedia asks for one in the User-Agent "
        f"of every request. The variable {CONTACT_VARIABLE} overrides it.",
    )
    origin: FolderTemplate = Field(
        f"https://dumps.wikimedia.org/{WIKIMEDIA_LAYOUT}",
        description="Folder of one dump, with `{db}` and `{date}`. Checksums always come from "
        f"here. The variable {ORIGIN_VARIABLE} overrides it.",
    )
    mirror: FolderTemplate | None = Field(
        None, description="A faster source of the parts, tried before the origin."
    )
