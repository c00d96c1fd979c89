"""Values of any kind, rich in the words and signs that options are made of."""

from hypothesis import strategies as st

WORDS = st.sampled_from(
    [*"J=1 human 1/2/3 1e400 nan -1 5e2 1_0 qh 10♠ * , : = / double risk min_pile p".split(), " "]  # noqa: SIM905
)
TEXT = st.text(max_size=12) | st.lists(WORDS, max_size=5).map("".join)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT | st.binary(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
