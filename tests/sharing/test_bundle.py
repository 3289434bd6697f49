import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nnviz.errors import InputError
from nnviz.sharing.bundle import About, Bundle, Weights, pack, unpack

ABOUT = About(id="a", title="t", params={}, reading={}, data_name="n", data_digest="d")
BUNDLE = Bundle({"seed": "1"}, "../é.csv", b"a,b\n1,2\n", (Weights(ABOUT, b"m", b"h", b"j", b"t"),))
PACKED = pack(BUNDLE)


def test_it_comes_back_whole():
    assert unpack(PACKED) == BUNDLE


@given(st.integers(0, len(PACKED) - 1), st.integers(1, 255), st.booleans())
def test_damage_is_harmless_or_is_named(place, flip, cut):
    damaged = bytearray(PACKED)
    damaged[place] ^= flip
    try:
        assert unpack(bytes(damaged[: place if cut else None])) == BUNDLE
    except InputError as error:
        assert "damaged" in str(error)


def test_a_newer_format_is_not_guessed_at():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("share.json", '{"format_version": 2}')
    with pytest.raises(InputError, match="newer nnviz"):
        unpack(content.getvalue())
