"""Links: those that the page shows as words, and those that it does not."""

import re
from functools import lru_cache, partial

from alcembed.text.markup.expressions import GAP, WIDE_SPACE, Pattern
from alcembed.text.markup.names import Names, canonical, known_codes

_PLAIN = r"[^\[\]]*+"
_BRACKETED = rf"\[{_PLAIN}(?:\[{_PLAIN}(?:\[{_PLAIN}\]{_PLAIN})*+\]{_PLAIN})*+\]"
# A caption may hold links and stray brackets. Bounds on depth and number keep the time linear.
_CAPTION = rf"{_PLAIN}(?:(?:{_BRACKETED}|\](?!\])){_PLAIN}){{0,100}}+"
# The prefix, the title, and the rest: up to the closer or, without one, to the end of the line.
_PREFIXED = Pattern(rf"\[\[([^\[\]|:\n]{{0,180}}+):([^\[\]|\n]{{0,765}}+)({_CAPTION}\]\]|[^\n]*+)")
_MEDIA_FILE = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|webp|ogg|ogv|oga|webm)\s*$", re.I)
LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
_SISTER_PROJECTS = (
    "b c commons d doi m meta mw n q s species v voy w wikibooks wikinews wikipedia wikiquote "
    "wikisource wikispecies wikt wiktionary"
)
_OPENER_AND_TARGET = Pattern(r"\[\[(?:[^\[\]|\n]*+\|)?")
_CLOSER = Pattern(r"\]\]")
_SCHEME = r"(?:(?:https?|ftps?|ircs?|news|mailto):|//)"
_EXTERNAL = Pattern(rf"\[(?i:{_SCHEME})(?:(?!{WIDE_SPACE})[^\s\[\]]|{GAP})*+ ?([^\[\]\n]*+)\]?")
# An address ends at a space or, in text without spaces, at the first character of such a script.
_ADDRESS = r"://[^\0\s<>\[\]\"\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef]*(?<![.,;:!?)])"
_MAYBE_ADDRESS = Pattern("://")
_BARE_ADDRESS = re.compile(f"(?:[Hh]ttps?|ftp){_ADDRESS}")


class PrefixedLinks:
    """Removes links to files, categories and other languages. A title with a colon stays."""

    def __init__(self, names: Names) -> None:
        hidden = names["file"] | names["category"]
        self._is_hidden = lru_cache(4096)(lambda prefix: canonical(prefix.decode()) in hidden)
        self._codes = known_codes()
        self._qualifiers = hidden | names["template"] | set(_SISTER_PROJECTS.split())

    def __call__(self, text: bytes) -> bytes:
        return _PREFIXED.map(self._replace, text)

    def _replace(self, prefix: bytes, title: bytes, rest: bytes) -> bytes:
        if self._is_hidden(prefix):
            return b""
        shown = self._shown(prefix.decode(), title.decode(), rest == b"]]")
        return b"[[%s:%s%s" % (prefix, title, rest) if shown is None else shown.encode()

    def _shown(self, prefix: str, title: str, is_bare: bool) -> str | None:
        """The words of a link, or None if it is an ordinary one."""
        name = canonical(prefix)
        if name and _MEDIA_FILE.search(title):
            return ""
        if not is_bare:  # labelled or unclosed
            return None
        if prefix[:1].isupper() and title.startswith(" "):
            return None  # `War: A History` is a title, although `war` is a language
        if not name or name in self._qualifiers:
            return self._unqualified(title)
        return "" if name in self._codes or LANGUAGE_CODE.fullmatch(prefix.strip()) else None

    def _unqualified(self, title: str) -> str:
        prefix, colon, rest = title.partition(":")
        if colon and (canonical(prefix) in self._qualifiers or LANGUAGE_CODE.fullmatch(prefix)):
            return "" if _MEDIA_FILE.search(rest) else rest
        return title


def keep_labels(text: bytes) -> bytes:
    """Replace each link by the words that it shows, and remove bare addresses."""
    text = _EXTERNAL.sub("$1", _CLOSER.sub("", _OPENER_AND_TARGET.sub("", text)))
    return _MAYBE_ADDRESS.map_lines(partial(_BARE_ADDRESS.sub, ""), text)
