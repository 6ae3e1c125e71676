"""Links: those that the page shows as words, and those that it does not."""

import re

from alcembed.text.markup.names import Names, canonical, known_codes
from alcembed.text.markup.punctuation import GAP

_PLAIN = r"[^\[\]]*+"
_BRACKETED = rf"\[{_PLAIN}(?:\[{_PLAIN}(?:\[{_PLAIN}\]{_PLAIN})*+\]{_PLAIN})*+\]"
# A caption may hold links and stray brackets. Bounds on depth and number keep the time linear.
_CAPTION = rf"{_PLAIN}(?:(?:{_BRACKETED}|\](?!\])){_PLAIN}){{0,100}}+"
_PREFIXED = re.compile(
    r"\[\[(?P<prefix>[^\[\]|:\n]{0,60}+):(?P<title>[^\[\]|\n]{0,255}+)"
    rf"(?:(?P<rest>{_CAPTION})\]\]|.*)"
)
_MEDIA_FILE = re.compile(r"\.(?:jpe?g|png|svg|gif|tiff?|webp|ogg|ogv|oga|webm)\s*$", re.I)
LANGUAGE_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z]+)*|simple")
_SISTER_PROJECTS = (
    "b c commons d doi m meta mw n q s species v voy w wikibooks wikinews wikipedia wikiquote "
    "wikisource wikispecies wikt wiktionary"
)
_OPENER_AND_TARGET = re.compile(r"\[\[(?:[^\[\]|\n]*+\|)?")
_CLOSER = re.compile(r"\]\]")
_SCHEME = r"(?:(?:https?|ftps?|ircs?|news|mailto):|//)"
_EXTERNAL = re.compile(rf"\[(?i:{_SCHEME})(?:[^\s\[\]]++|{GAP})*+ ?([^\[\]\n]*+)\]?")
# An address ends at a space or, in text without spaces, at the first character of such a script.
_ADDRESS = r"://[^\s<>\[\]\"\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff\uff00-\uffef]*(?<![.,;:!?)])"
_BARE_ADDRESS = re.compile(f"(?:[Hh]ttps?|ftp){_ADDRESS}")


class PrefixedLinks:
    """Removes links to files, categories and other languages. A title with a colon stays."""

    def __init__(self, names: Names) -> None:
        self._hidden = names["file"] | names["category"]
        self._codes = known_codes()
        self._qualifiers = self._hidden | names["template"] | set(_SISTER_PROJECTS.split())

    def __call__(self, text: str) -> str:
        return _PREFIXED.sub(self._replace, text)

    def _replace(self, link: re.Match[str]) -> str:
        prefix, title, rest = link.groups()
        name = canonical(prefix)
        if name in self._hidden or (name and _MEDIA_FILE.search(title)):
            return ""
        if rest != "":  # labelled or unclosed
            return link[0]
        if prefix[:1].isupper() and title.startswith(" "):
            return link[0]  # `War: A History` is a title, although `war` is a language
        if not name or name in self._qualifiers:
            return self._unqualified(title)
        return "" if name in self._codes or LANGUAGE_CODE.fullmatch(prefix.strip()) else link[0]

    def _unqualified(self, title: str) -> str:
        prefix, colon, rest = title.partition(":")
        if colon and (canonical(prefix) in self._qualifiers or LANGUAGE_CODE.fullmatch(prefix)):
            return "" if _MEDIA_FILE.search(rest) else rest
        return title


def keep_labels(text: str) -> str:
    """Replace each link by the words that it shows, and remove bare addresses."""
    text = _CLOSER.sub("", _OPENER_AND_TARGET.sub("", text))
    if "[" in text:
        text = _EXTERNAL.sub(lambda link: link[1], text)
    return _BARE_ADDRESS.sub("", text) if "://" in text else text
