"""Reading a file that a person wrote."""

from pathlib import Path

from alcembed.documents.formats import read_lines
from alcembed.errors import AlcembedError


def read_small_text(path: Path, most_bytes: int) -> str:
    lines, size = [], 0
    for line in read_lines(path):
        if (size := size + len(line)) > most_bytes:
            raise AlcembedError(f"{path} is over {most_bytes // 10**6} MB. Is it the right file?")
        lines.append(line)
    return "".join(lines)
