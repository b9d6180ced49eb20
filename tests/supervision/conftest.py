import pytest


@pytest.fixture
def policy(hub):
    """Sets the preset, and rules given as dictionaries."""

    def policy(preset="supervised", *rules, **settings):
        lines = ["[policy]", f'preset = "{preset}"', *(f"{k} = {v}" for k, v in settings.items())]
        for rule in rules:
            lines += ["[[policy.rules]]", *(f'{key} = "{value}"' for key, value in rule.items())]
        hub.configure("\n".join(lines))

    policy()
    return policy
