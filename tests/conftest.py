import pytest
import torch
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, max_examples=30, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def device():
    """CUDA where there is one, as `device="auto"` picks."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
