import pytest


@pytest.fixture
def rule(hub):
    """Put one rule in front of the `open` preset."""

    def configure(effect, origin, decision):
        hub.configure(
            '[policy]\npreset = "open"\n[[policy.rules]]\n'
            f'effect = "{effect}"\norigin = "{origin}"\ndecision = "{decision}"\n'
        )

    return configure
