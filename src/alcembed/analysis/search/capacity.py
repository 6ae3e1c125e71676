"""How much one search may find."""

from alcembed.errors import AlcembedError

MAX_WINDOW = 1000
MAX_CONTEXTS = 5_000_000
MAX_CONTEXT_WORDS = 200_000_000


def require_few_contexts(contexts: int) -> None:
    """`contexts` may be a lower bound, which is known long before the hits are."""
    if contexts > MAX_CONTEXTS:
        raise AlcembedError(
            f"{contexts:,} contexts or more pass the limit of {MAX_CONTEXTS:,}. "
            "Narrow the pattern, or sample the documents."
        )


def require_few_words(words: int) -> None:
    if words > MAX_CONTEXT_WORDS:
        raise AlcembedError(
            f"The contexts' {words:,} words pass the limit of {MAX_CONTEXT_WORDS:,}. "
            "Narrow the pattern or the window, or sample the documents."
        )
