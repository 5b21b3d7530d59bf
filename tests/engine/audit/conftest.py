import pytest

from support.ledgers import Notes


@pytest.fixture
def notes(project):
    return Notes(project)
