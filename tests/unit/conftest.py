import pytest


@pytest.fixture(autouse=True, scope="module")
def _brief(brief_paper_networks):
    """No unit test starts another process that trains."""
