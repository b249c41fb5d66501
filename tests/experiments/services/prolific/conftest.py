import pytest

from tests.support.prolific_stand_in import stand_in_for


@pytest.fixture
def prolific(settings, monkeypatch):
    monkeypatch.setattr("earmark_experiments.services.prolific.client.BACKOFF_SECONDS", (0, 0, 0))
    with stand_in_for(settings) as stand_in:
        yield stand_in


@pytest.fixture
def impatient(monkeypatch):
    """For a test in which Prolific hangs."""
    monkeypatch.setattr("earmark_experiments.services.prolific.client.TIMEOUT_SECONDS", 1.0)


@pytest.fixture
def crowd(load, prolific, http):
    """Takes the keys of `write_study`."""
    # Imported late, since pytest may load this module before it sets Django up.
    from tests.support.prolific import ON_PROLIFIC, Crowd

    return lambda **keys: Crowd(load(**ON_PROLIFIC | keys), prolific, http)


@pytest.fixture
def finished(crowd):
    """A published study, which p1 and p2 have finished."""
    return crowd().publish().take_part("p1", "p2")
