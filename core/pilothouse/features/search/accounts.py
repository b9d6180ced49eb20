"""Finds the search providers that have a key. No key is read here, since that may run a command."""

import os
from dataclasses import dataclass, field

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import invalid, policy_blocked
from pilothouse.base.origins import origin_of
from pilothouse.config.api_keys import variable_of
from pilothouse.config.settings import SearchSettings
from pilothouse.features.search.providers import BRAVE, EXA, SearchProvider


@dataclass(frozen=True)
class Account:
    """Pairs a provider with its base URL and the source of its key."""

    provider: SearchProvider
    base_url: str
    key_source: str = field(repr=False)  # as `read_key` takes it

    @property
    def permission(self) -> Permission:
        return Permission(Effect.FETCH, origin_of(self.base_url))


def accounts(settings: SearchSettings, wanted: str = "auto") -> list[Account]:
    """List the usable accounts, the preferred one first. `wanted` is a provider or `auto`."""
    found = []
    for provider, base_url, configured in (
        (EXA, settings.exa_base_url, settings.exa_api_key),
        (BRAVE, settings.brave_base_url, settings.brave_api_key),
    ):
        source = next(filter(_may_give_key, (configured or "", f"${provider.key_variable}")), None)
        if settings.enabled and source and wanted in ("auto", provider.name):
            found.append(Account(provider, base_url, source))
    return sorted(found, key=lambda account: account.provider.name != settings.provider)


def choose_account(settings: SearchSettings, wanted: str) -> Account:
    """Return the account to search with, or raise a `Failure` that says how to set one up."""
    if not settings.enabled:
        raise policy_blocked(
            "The operator has turned web search off, under [search] in config.toml."
        )
    if usable := accounts(settings, wanted):
        return usable[0]
    providers = [each for each in (EXA, BRAVE) if wanted in ("auto", each.name)]
    keys = " or ".join(f"{each.name}_api_key" for each in providers)
    variables = " or ".join(each.key_variable for each in providers)
    raise invalid(
        f"Web search has no key. The operator can set {keys} under [search] in config.toml, "
        f"or start the hub with {variables} in its environment."
    )


def _may_give_key(source: str) -> bool:
    if (variable := variable_of(source)) is not None:
        source = os.environ.get(variable, "")
    return bool(source.strip())
