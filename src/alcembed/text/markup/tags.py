"""Comments, HTML and extension tags, entities and behaviour switches."""

import re
from functools import lru_cache
from html import unescape
from html.entities import html5

from alcembed.text.markup.punctuation import GAP, strip_emphasis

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


def _element(names: str) -> str:
    """An element after its `<`. The search for its end stops at the next tag of the same name,
    which keeps the time linear when many are unclosed."""
    content = r"[^<]*+(?:<(?!/?(?P=name)\b)[^<]*+)*+"
    return rf"(?P<name>{names})(?=[\s/>])[^<>]*+>(?:(?<=/>)|{content}</(?P=name)\s*+>)"


_COMMENT = r"!--[^-]*+(?:-(?!->)[^-]*+)*+(?:-->|\Z)"
_COMMENT_OR_HIDDEN = re.compile(
    f"<(?:{_COMMENT}|{_element(f'{_HIDDEN}|{_HIDDEN_IN_WORDS}')})", re.I
)
_QUOTATION = re.compile(f"<{_element('blockquote|poem')}", re.I)
_LINE_INDENT = re.compile(r"\n[:\x1f ]++")
_NOWIKI = re.compile(f"<{_element('nowiki')}", re.I)
_TABLE_TAG = re.compile(r"<(/?)table\b[^<>]*+>", re.I)
_STRUCTURE_ELEMENT = re.compile(f"<{_element(_STRUCTURE)}", re.I)
_UNCLOSED_ITEM = re.compile(rf"<(?:{_STRUCTURE})(?=[\s>])[^<>]*+>[^\n]*+", re.I)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCK})(?=[\s/>])[^<>]*+>", re.I)
_LINE_BREAK = re.compile(r"< ?/? ?br\b[^<>]*+>", re.I)
_FOOTNOTE_MARK = re.compile(r"<sup[^<>]*+>\s*+\[[^<>]*+</sup>", re.I)
_EXPONENT = re.compile(r"<sup(?<=\d<sup)[^<>]*+>(?=[-−+]?\d)", re.I)
# A tag of unknown name must look like one, so that `a <b and c> d` in a formula stays.
_TAG = re.compile(
    rf"</?(?:(?:{_INLINE}|{_HIDDEN}|{_HIDDEN_IN_WORDS})\b[^<>]*+|[a-z][\w:-]*+\s*+(?:/|[\w-]++\s*+=[^<>]*+)?)>",
    re.I,
)
_SWITCH = re.compile(r"__(?:[^\s_a-z]++_?)++_(?<=__)|__(?i:no[a-z]++|(?:force)?toc)__")
_ENTITY = re.compile(r"&(?:amp;)?(#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_AS_ENTITIES = str.maketrans({character: f"&#{ord(character)};" for character in "<>[]{}|'=_"})


def _escape_nowiki(match: re.Match[str]) -> str:
    content = match[0].partition(">")[2].rpartition("<")[0]
    # The visual editor wraps the italics that its users type by hand.
    return strip_emphasis(content).translate(_AS_ENTITIES)


def drop_hidden(text: str) -> str:
    """Remove comments, references, formulas and the like, which may hold any other markup."""
    if "<" not in text:
        return text
    return _COMMENT_OR_HIDDEN.sub(_gap, _NOWIKI.sub(_escape_nowiki, text))


def _gap(hidden: re.Match[str]) -> str:
    return GAP if hidden["name"] and hidden["name"].lower() in _HIDDEN.split("|") else ""


def unindent_quotations(text: str) -> str:
    """Within a quotation or a poem, an indented line is neither a list nor code."""
    return _QUOTATION.sub(lambda quotation: _LINE_INDENT.sub("\n", quotation[0]), text)


def tables_as_wikitext(text: str) -> str:
    """Spell HTML's table tags as wikitext does, so that one rule removes both, nested or mixed."""
    return _TABLE_TAG.sub(lambda tag: "\n|}\n" if tag[1] else "\n{|\n", text)


def drop_structure(text: str) -> str:
    """Remove HTML's cells, list items and headings."""
    return _UNCLOSED_ITEM.sub("\n\n", _STRUCTURE_ELEMENT.sub("\n\n", text))


def strip_tags(text: str) -> str:
    """Remove the remaining tags and keep their content. A block's tag ends the paragraph."""
    text = _LINE_BREAK.sub(" ", _BLOCK_TAG.sub("\n\n", text))
    # Without the caret, 10<sup>6</sup> would read as 106.
    return _TAG.sub("", _EXPONENT.sub("^", _FOOTNOTE_MARK.sub("", text)))


def drop_switches(text: str) -> str:
    """Remove __NOTOC__ and its kind, in any language."""
    return _SWITCH.sub("", text) if "_" in text else text


@lru_cache(maxsize=4096)
def _character(name: str) -> str:
    # `unescape` would also take the start of an unknown name, as `&not` in `&nothing;`.
    return unescape(f"&{name};") if name[0] == "#" else html5.get(f"{name};", f"&{name};")


def decode_entities(text: str) -> str:
    return _ENTITY.sub(lambda entity: _character(entity[1]), text) if "&" in text else text
