"""Removing web addresses, whose pieces would pass for words."""

import re

# Each sign starts with a fixed character, for which a search is many times faster.
_SIGNS = (
    re.compile(r"/(?:(?<=[a-z]:/)/|(?:(?<=\.(?:com|org|gov|edu)/)|(?<=\.(?:ly|co)/))(?=\w))"),
    re.compile(r"www\.(?<![a-z0-9]www\.)(?=[\w-]+\.\w)"),
)
_START = re.compile(r"(?:https?|s?ftp|file):$|[a-z0-9][a-z0-9.-]*$|[a-z]+:$|$")
_LONGEST_START = 64
# Scripts without spaces go on right after an address.
_INSIDE = r'[^\s<>"()\[\]«»\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2014-\uffff]'
_REST = re.compile(rf"(?:{_INSIDE}+|\({_INSIDE}*+\))*+")


def without_addresses(text: str) -> str:
    """`text` is in lower case. A bare name such as amazon.com is a word, and stays."""
    for sign in _SIGNS:
        kept, end = [], 0
        while found := sign.search(text, end):
            start = found.start()
            if text[start] == "/":
                start = next(_START.finditer(text, max(end, start - _LONGEST_START), start)).start()
            kept.append(text[end:start])
            end = next(_REST.finditer(text, found.end())).end()
        text = " ".join([*kept, text[end:]])
    return text
