"""Templates. Those that put words into a sentence give their words, and all others vanish."""

import re

from alcembed.text.markup.inline_templates import InlineTemplates
from alcembed.text.markup.punctuation import GAP

# MediaWiki's own limit. Without one, copying nested arguments would take quadratic time.
MAX_DEPTH = 100

_STRAY_BRACES = re.compile(rf"\}}\}}++|\{{{GAP}*+\}}")


def expand_templates(text: str, inline: InlineTemplates) -> str:
    first, *pieces = text.split("{{")
    parts = [first]
    opened: list[int] = []  # where in `parts` each open template starts
    for piece in pieces:
        if piece.startswith("{"):  # of three braces, the last two open
            parts.append("{")
            piece = piece[1:]
        inside, *after_closers = piece.split("}}")
        opened.append(len(parts))
        parts.append(inside)
        for following in after_closers:
            if opened:
                start = opened.pop()
                render = inline.find(parts[start]) if len(opened) < MAX_DEPTH else None
                parts[start:] = [render and render("".join(parts[start:])) or GAP]
            parts.append(following)
    for start in opened:
        # What follows an unclosed opener on its line is a name and arguments.
        parts[start] = "".join(parts[start].partition("\n")[1:])
    return "".join(parts)


def drop_stray_braces(text: str) -> str:
    """Remove closers without an opener, and the outer braces of a parameter, as in `{{{1}}}`."""
    return _STRAY_BRACES.sub("", text) if "}" in text else text
