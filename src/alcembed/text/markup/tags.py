"""Comments, HTML and extension tags, entities and behaviour switches."""

import re
from functools import lru_cache, partial
from html import unescape
from html.entities import html5

from alcembed.text.markup.expressions import GAP, PREFORMATTED, Pattern, on_text
from alcembed.text.markup.punctuation import drop_emphasis

# Tags whose content is not prose.
_HIDDEN = (
    "ref|references|gallery|math|chem|ce|pre|source|syntaxhighlight|timeline|imagemap|score|hiero|"
    "graph|mapframe|maplink|inputbox|categorytree|dynamicpagelist|templatedata|indicator|"
    "charinsert|phonos|script|style"
)
# These also stand within words, so they leave no gap.
_HIDDEN_IN_WORDS = "includeonly|rt|rp"
# HTML that holds tables, lists or headings. It nests, and its end tag is often missing.
_STRUCTURE = "table|caption|tr|td|th|li|dd|dt|h[1-6]"
_BLOCK = f"{_STRUCTURE}|p|div|blockquote|center|hr|ul|ol|dl|poem"
_INLINE = (
    "a|abbr|b|bdi|bdo|big|br|cite|code|data|del|dfn|em|font|i|img|ins|kbd|mark|nowiki|q|rb|ruby|s|"
    "samp|section|small|span|strike|strong|sub|sup|time|tt|u|var|wbr"
)
_NAME_END = r"(?![\w\x80-\xff])"


def _element(names: str) -> str:
    """An element after its `<`. The search for its end stops at the next tag of the same name,
    which keeps the time linear when many are unclosed."""
    content = rf"[^<]*+(?:<(?!/?\g-1{_NAME_END})[^<]*+)*+"
    return rf"({names})(?=[\s/>])[^<>]*+>(?:(?<=/>)|{content}</\g-1\s*+>)"


_COMMENT = r"!--[^-]*+(?:-(?!->)[^-]*+)*+(?:-->)?"
_COMMENT_OR_HIDDEN = Pattern(
    f"(?i)<(?:{_COMMENT}|{_element(_HIDDEN)}(*:{GAP})|{_element(_HIDDEN_IN_WORDS)})"
)
# `(*SKIP)` keeps PCRE2 to its quickest scan, that for the one `<`.
_NOWIKI = Pattern(f"(?i)(<(*SKIP){_element('nowiki')})")
_QUOTATION = Pattern(f"(?i)(<(*SKIP){_element('blockquote|poem')})")
_LINE_INDENT = re.compile(f"\n[:{PREFORMATTED} ]++".encode())
_TABLE_TAG = Pattern(f"(?i)<(?:/(*:|}}\n)|(*:{{|\n))table{_NAME_END}[^<>]*+>")
_STRUCTURE_ELEMENT = Pattern(f"(?i)<{_element(_STRUCTURE)}")
_UNCLOSED_ITEM = Pattern(rf"(?i)<(?:{_STRUCTURE})(?=[\s>])[^<>]*+>[^\n]*+")
_BLOCK_TAG = Pattern(rf"(?i)</?(?:{_BLOCK})(?=[\s/>])[^<>]*+>")
_LINE_BREAK = Pattern(rf"(?i)< ?/? ?br{_NAME_END}[^<>]*+>")
_FOOTNOTE_MARK = Pattern(r"(?i)<sup[^<>]*+>\s*+\[[^<>]*+</sup>")
_SUPERSCRIPT = Pattern(r"(?i)<sup(?<=[\d\x80-\xff]<sup)")
_EXPONENT = re.compile(r"<sup(?<=\d<sup)[^<>]*+>(?=[-−+]?\d)", re.I)
# A tag of unknown name must look like one, so that `a <b and c> d` in a formula stays.
_TAG = Pattern(
    rf"(?i)</?(?:(?:{_INLINE}|{_HIDDEN}|{_HIDDEN_IN_WORDS}){_NAME_END}[^<>]*+"
    r"|[a-z][\w:-]*+\s*+(?:/|[\w\x80-\xff-]++\s*+=[^<>]*+)?)>"
)
_SWITCH = Pattern(r"__(?:[^\s_a-z]++_?)++_(?<=__)|__(?i:no[a-z]++|(?:force)?toc)__")
_ENTITY = Pattern(r"&(?:amp;)?(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_AS_ENTITIES = str.maketrans({character: f"&#{ord(character)};" for character in "<>[]{}|'=_"})


def _escape_nowiki(element: bytes, _name: bytes) -> bytes:
    content = element.partition(b">")[2].rpartition(b"<")[0]
    # The visual editor wraps the italics that its users type by hand.
    return drop_emphasis(content + b"\n")[:-1].decode().translate(_AS_ENTITIES).encode()


def drop_hidden(text: bytes) -> bytes:
    """Remove comments, references, formulas and the like, which may hold any other markup."""
    return _COMMENT_OR_HIDDEN.sub("$*MARK", _NOWIKI.map(_escape_nowiki, text))


def unindent_quotations(text: bytes) -> bytes:
    """Within a quotation or a poem, an indented line is neither a list nor code."""
    return _QUOTATION.map(lambda element, _name: _LINE_INDENT.sub(b"\n", element), text)


def tables_as_wikitext(text: bytes) -> bytes:
    """Spell HTML's table tags as wikitext does, so that one rule removes both, nested or mixed."""
    return _TABLE_TAG.sub("\n$*MARK", text)


def drop_structure(text: bytes) -> bytes:
    """Remove HTML's cells, list items and headings."""
    return _UNCLOSED_ITEM.sub("\n\n", _STRUCTURE_ELEMENT.sub("\n\n", text))


def strip_tags(text: bytes) -> bytes:
    """Remove the remaining tags and keep their content. A block's tag ends the paragraph."""
    text = _FOOTNOTE_MARK.sub("", _LINE_BREAK.sub(" ", _BLOCK_TAG.sub("\n\n", text)))
    # Without the caret, 10<sup>6</sup> would read as 106.
    return _TAG.sub("", _SUPERSCRIPT.map_lines(partial(_EXPONENT.sub, "^"), text))


def drop_switches(text: bytes) -> bytes:
    """Remove __NOTOC__ and its kind, in any language."""
    return _SWITCH.sub("", text)


@lru_cache(maxsize=4096)
@on_text
def _character(name: str) -> str:
    # `unescape` would also take the start of an unknown name, as `&not` in `&nothing;`.
    character = unescape(f"&{name};") if name[0] == "#" else html5.get(f"{name};", f"&{name};")
    return character.replace("\n", "\t")  # it does not end the paragraph


def decode_entities(text: bytes) -> bytes:
    return _ENTITY.map(_character, text)
