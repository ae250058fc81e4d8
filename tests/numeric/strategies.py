"""Random meshes for property tests, as lists of (function, layer, perfection)."""

from hypothesis import strategies as st

FUNCTIONS = 6

functions = st.integers(0, FUNCTIONS - 1)
layers = st.integers(1, 5) | st.integers(1, 1000)
perfections = st.sampled_from([0.2, 0.3, 0.5, 1.0]) | st.floats(0.001, 1)
meshes = st.lists(st.tuples(functions, layers, perfections), min_size=1, max_size=7)
