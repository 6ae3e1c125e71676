"""Rewrite the table of each language's names for files, categories and magic words.

Give it the root of a MediaWiki release, such as usr/share/mediawiki in Debian's package:

    python scripts/refresh_mediawiki_names.py MEDIAWIKI
"""

import argparse
import re
from pathlib import Path

from alcembed.text.markup.names import TABLE, canonical

NAMESPACES = {"file": "NS_FILE|NS_MEDIA", "category": "NS_CATEGORY", "template": "NS_TEMPLATE"}
MAGIC_WORDS = {
    "redirect": "redirect",
    "title": "pagename",
    "formatting": "formatnum|lc|uc|lcfirst|ucfirst",
}
# Wikipedia codes that are not MediaWiki's code for the language.
OTHER_CODES = {
    "als": "gsw",
    "bat-smg": "sgs",
    "be-x-old": "be-tarask",
    "fiu-vro": "vro",
    "no": "nb",
    "roa-rup": "rup",
    "zh-classical": "lzh",
    "zh-min-nan": "nan",
    "zh-yue": "yue",
}
# A wiki with script conversion accepts the names of each of its variants.
VARIANT = re.compile(r"-(cyrl|latn|arab|deva|hans|hant|cn|tw|hk|ec|el)$")
STRING = r"""'(?:[^'\\\n]|\\.)*'|"[^"\n]*\""""


def strings(php: str) -> list[str]:
    return [literal[1:-1].replace("\\'", "'") for literal in re.findall(STRING, php)]


def own_names(php: str) -> dict[str, set[str]]:
    """The names that one message file defines."""
    found = {}
    for column, constants in NAMESPACES.items():
        name = rf"^\s*(?:{constants})\s*=>\s*({STRING})"
        alias = rf"^\s*({STRING})\s*=>\s*(?:{constants})\b"
        found[column] = re.findall(name, php, re.M) + re.findall(alias, php, re.M)
    for column, words in MAGIC_WORDS.items():
        # The first element of a magic word's list says whether letter case matters.
        found[column] = re.findall(rf"^\s*'(?:{words})'\s*=>\s*\[[^,]*,(.*)\]", php, re.M)
    return {
        column: {canonical(name.strip("#:")) for name in strings(" ".join(literals))}
        for column, literals in found.items()
    }


def fallbacks(php: str) -> list[str]:
    line = re.search(r"^\$fallback = '(.*?)'", php, re.M)
    return line[1].replace(" ", "").split(",") if line else []


def table_rows(messages: Path) -> list[list[str]]:
    sources = {
        path.stem.removeprefix("Messages").lower().replace("_", "-"): path.read_text("utf-8")
        for path in messages.glob("Messages*.php")
    }
    names = {code: own_names(php) for code, php in sources.items()}
    columns = [*NAMESPACES, *MAGIC_WORDS]
    rows = [["code", *columns]]
    for code in sorted({*sources, *OTHER_CODES}):
        own = OTHER_CODES.get(code, code)
        variants = [other for other in sources if VARIANT.sub("", other) == own]
        related = [other for other in (own, *fallbacks(sources[own]), *variants) if other in names]
        # English names work on every wiki, so only their own row holds them.
        cells = [
            {name for other in related for name in names[other][column]}
            - (names["en"][column] if code != "en" else set())
            for column in columns
        ]
        if any(cells) and not VARIANT.search(code):
            rows.append([code, *("|".join(sorted(cell)) for cell in cells)])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mediawiki", type=Path)
    messages = parser.parse_args().mediawiki / "languages" / "messages"
    if not (messages / "MessagesEn.php").is_file():
        parser.error(f"{messages} does not hold MediaWiki's message files")
    rows = table_rows(messages)
    TABLE.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    print(f"{TABLE}: {len(rows) - 1} languages")


if __name__ == "__main__":
    main()
