import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="module")
def one_thread():
    """As in `evaluate`. On a busy machine, more threads make a network ten times as slow."""
    with threadpool_limits(1, "blas"):
        yield
