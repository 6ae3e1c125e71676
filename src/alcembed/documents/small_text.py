"""Reading a file that a person wrote."""

from pathlib import Path

from alcembed.errors import AlcembedError


def read_small_text(path: Path, most_bytes: int) -> str:
    if path.stat().st_size > most_bytes:
        raise AlcembedError(f"{path} is over {most_bytes // 10**6} MB. Is it the right file?")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise AlcembedError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
