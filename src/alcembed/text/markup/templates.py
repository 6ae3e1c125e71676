"""Templates. Those that put words into a sentence give their words, and all others vanish."""

from functools import lru_cache

from alcembed.text.markup.expressions import GAP, SPACE, Pattern
from alcembed.text.markup.inline_templates import UNIT, InlineTemplates

# MediaWiki's own limit. Without one, copying nested arguments would take quadratic time.
MAX_DEPTH = 100

_GAP = GAP.encode()
_STRAY_BRACES = Pattern(rf"\}}\}}++|\{{{GAP}*+\}}")


def _balanced(depth: int) -> str:
    nested = f"|{_balanced(depth - 1)}" if depth else ""
    return rf"\{{\{{(?:[^{{}}]++|\{{(?!\{{)|\}}(?!\}}){nested})*+\}}\}}"


# The name, where it alone decides: a unit as the second argument may make a measurement.
_NAME = rf"(?=\{{\{{([^|{{}}]++)(?:\}}\}}|\|(?![^|{{}}A-Za-z]++\|(?:\n|{SPACE})*+{UNIT})))"
_SHALLOW = _balanced(6)
# An outermost template, or a closer of none. An opener that is unclosed, or whose template is
# deeply nested, comes with the rest of its page.
_OUTERMOST = Pattern(rf"(?|{_NAME}({_SHALLOW})|()({_SHALLOW}|\{{\{{[^\x00]*+|\}}\}}++))")


class Templates:
    def __init__(self, inline: InlineTemplates) -> None:
        self.inline = inline
        self._by_name = lru_cache(maxsize=1 << 16)(lambda name: inline.find(name.decode()))

    def expand(self, text: bytes) -> bytes:
        return _OUTERMOST.map(self._words, text)

    def _words(self, name: bytes, template: bytes) -> bytes:
        if name:
            render = self._by_name(name)
            if render is None:
                return _GAP
            if template.find(b"{", 2) < 0 and template.find(b"}") == len(template) - 2:
                return render(template[2:-2].decode()).encode() or _GAP
        if template.startswith(b"}"):
            return b""
        return self._expand_inside_out(template.decode()).encode()

    def _expand_inside_out(self, text: str) -> str:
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
                    render = self.inline.find(parts[start]) if len(opened) < MAX_DEPTH else None
                    parts[start:] = [(render and render("".join(parts[start:]))) or GAP]
                parts.append(following)
        for start in opened:
            # What follows an unclosed opener on its line is a name and arguments.
            parts[start] = "".join(parts[start].partition("\n")[1:])
        return "".join(parts)


def drop_stray_braces(text: bytes) -> bytes:
    """Remove closers without an opener, and the outer braces of a parameter, as in `{{{1}}}`."""
    return _STRAY_BRACES.sub("", text)
