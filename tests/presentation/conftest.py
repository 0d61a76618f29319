import pytest


@pytest.fixture(autouse=True, scope="module")
def _brief(brief_paper_networks):
    """No test here starts another process that trains."""
