"""Keeps saved logins in the vault."""

from dataclasses import asdict, dataclass, field

from pilothouse.base.origins import origin_of
from pilothouse.storage.vault import Vault

LOGIN_COLLECTION = "logins"


@dataclass(frozen=True)
class Login:
    """Holds a sign-in page's URL, the credentials for it, and any selectors for its form."""

    url: str
    username: str
    password: str = field(repr=False)
    username_selector: str | None = None
    password_selector: str | None = None
    submit_selector: str | None = None

    @property
    def origin(self) -> str:
        return origin_of(self.url)


def save_login(vault: Vault, name: str, login: Login) -> None:
    vault.put(LOGIN_COLLECTION, name, asdict(login))


def find_login(vault: Vault, name: str) -> Login | None:
    return vault.load(LOGIN_COLLECTION, name, Login)
