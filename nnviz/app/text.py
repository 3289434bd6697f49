"""Users' text inside Markdown, where it must never become a link, an image or a formula."""

import re

# Letters and digits, with punctuation only where Markdown takes no notice of it.
_PLAIN = re.compile(
    r"""(?!.*(?:www\.|--|!\())[("'“]*(?:[<>](?=[\d.]+%))?[-−+]?"""
    r"""(?:[^\W_]+(?:[-_.,'’=/(][^\W_]+)*%?|[·→×−–=/])[)"'”]*[.,;:?!]?[)"'”]*""",
    re.IGNORECASE,
)
_CODE = re.compile(r"`[^`]+`[.,;:]?")


def literal(text: str) -> str:
    """Markdown that shows `text` as it is. A word that Markdown might act on becomes code."""
    words = [w if _PLAIN.fullmatch(w) or _CODE.fullmatch(w) else code(w) for w in text.split()]
    return re.sub(r"^(\d+)([.)])", r"\1\\\2", " ".join(words))  # "1." would start a list


def code(text: str) -> str:
    """A code span. Backslashes would not do: addresses still become links."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {' '.join(text.split())} {fence}"
