import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nnviz.training.holdout import hold_out


@given(
    st.lists(st.integers(-1, 5), min_size=1, max_size=200), st.floats(0, 0.99), st.integers(0, 9)
)
def test_each_class_gives_its_share_and_keeps_a_row(codes, share, seed):
    labels = np.array([0, *codes])
    held_out = hold_out(labels, share, seed)
    assert not held_out[labels < 0].any()
    for code in set(labels) - {-1}:
        size, held = (labels == code).sum(), held_out[labels == code].sum()
        assert held < size
        assert abs(held - share * size) <= 1


def test_the_total_is_the_share_asked_for():
    labels = np.repeat(np.arange(10), 7)  # 1.4 rows a class
    assert hold_out(labels, 0.2, 0).sum() == 14
    assert hold_out(labels, 0, 0).sum() == 0
    assert hold_out(labels, 0.001, 0).sum() == 1


def test_the_seed_decides():
    labels = np.arange(100) % 2
    assert (hold_out(labels, 0.2, 1) == hold_out(labels, 0.2, 1)).all()
    assert (hold_out(labels, 0.2, 1) != hold_out(labels, 0.2, 2)).any()
