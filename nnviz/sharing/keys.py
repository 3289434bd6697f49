"""The three names of a share, each a hash of the one before, so that none leads back.

The key stays with the sharer, and deletes it. The token goes in the link, and opens it. The
file's name is all that the store and its logs ever see. Each starts with the time of expiry, so
a listing is enough to tell what to remove, and nobody can lengthen a share's life.
"""

import hashlib
import re
import secrets
from datetime import UTC, datetime

from nnviz.errors import InputError

_FORM = re.compile(r"([0-9]{10})-[0-9a-f]{32}")


def new_key(expires: float) -> str:
    return f"{int(expires)}-{secrets.token_hex(16)}"


def derived(name: str) -> str:
    """A key's token, or a token's file name. Text from a link gets no further unless sound."""
    return f"{int(expiry(name).timestamp())}-{hashlib.sha256(name.encode()).hexdigest()[:32]}"


def expiry(name: str) -> datetime:
    if not is_name(name):
        raise InputError("It is not one that nnviz made. Check that the whole link was copied.")
    return datetime.fromtimestamp(int(name[:10]), UTC)


def expiry_text(name: str) -> str:
    moment = expiry(name)
    return f"{moment.day} {moment:%B %Y, %H:%M} UTC"


def is_name(text: str) -> bool:
    return _FORM.fullmatch(text) is not None and text[0] != "0"
