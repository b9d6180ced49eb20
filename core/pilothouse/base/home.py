"""Finds where one hub keeps its config, state and sockets.

Every CLI call loads this module, so it imports as little as it can.
"""

import os
import sys
import zlib

# sun_path holds 104 bytes on macOS and 108 on Linux.
_SOCKET_FOLDER_LIMIT = 100 - len("/operator.sock")
_CONFIG, _STATE = XDG_VARIABLES = ("XDG_CONFIG_HOME", "XDG_STATE_HOME")
_CONFIG_ENTRIES = ("config.toml", "contracts", "themes", "hooks")


def _default_folder(variable: str) -> str:
    if sys.platform == "darwin":
        return os.path.expanduser("~/Library/Application Support/pilothouse")
    return os.path.expanduser(
        f"~/{'.config' if variable == _CONFIG else '.local/state'}/pilothouse"
    )


def _links_folder() -> str:
    return _default_folder(_STATE) + "-xdg"


def _xdg_folder(value: str | None) -> str | None:
    """Return Pilothouse's folder under an XDG variable's value.

    A relative path is ignored, as the XDG specification requires.
    """
    return os.path.normpath(f"{value}/pilothouse") if value and os.path.isabs(value) else None


def remember_folder(variable: str, value: str | None) -> None:
    """Leave a link to the folder that an XDG variable names, for processes that lack it."""
    if (folder := _xdg_folder(value)) and folder != _default_folder(variable):
        link = os.path.join(_links_folder(), f"{variable}-{zlib.crc32(os.fsencode(folder)):08x}")
        try:
            os.makedirs(_links_folder(), mode=0o700, exist_ok=True)
            os.symlink(folder, link)
        except OSError:
            return  # it is there already, or the home is read-only, which `doctor` reports


def _known_folders(variable: str) -> list[str]:
    """List the default folder, then those that the variable has ever named, oldest first."""
    folders = [_default_folder(variable)]
    if os.path.isdir(_links_folder()):
        links = [e for e in os.scandir(_links_folder()) if e.name.startswith(variable)]
        links.sort(key=lambda link: link.stat(follow_symlinks=False).st_mtime)
        folders += [os.readlink(link) for link in links if link.is_symlink()]
    own = _xdg_folder(os.environ.get(variable))
    return [*folders, own] if own and own not in folders else folders


def _folders_with(entry: str, folders: list[str]) -> list[str]:
    return [folder for folder in folders if os.path.lexists(os.path.join(folder, entry))]


def _find_state() -> str:
    """Choose the state folder, preferring one in which a hub is running now.

    An XDG folder is chosen only if a hub has run there before.
    """
    default, *named = _known_folders(_STATE)
    used = [*_folders_with("hub.lock", named), default]
    return next(
        (each for each in used if os.path.exists(f"{_run_folder(each)}/agent.sock")), used[0]
    )


def _run_folder(parent: str) -> str:
    # Not XDG_RUNTIME_DIR: MCP hosts strip it, and their agents would start a second hub.
    folder = os.path.join(parent, "run")
    if len(os.fsencode(folder)) <= _SOCKET_FOLDER_LIMIT:
        return folder
    return f"/tmp/pilothouse-{os.getuid()}-{zlib.crc32(os.fsencode(os.path.realpath(folder))):08x}"


class Home:
    """Holds the paths of one hub's config, state and sockets."""

    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        """Put everything under `root`, or without one, in the folders of this user's hub."""
        self.root = os.path.abspath(os.path.expanduser(root)) if root else None
        self.state_folder = os.path.join(self.root, "state") if self.root else _find_state()
        self.run_folder = _run_folder(self.root or self.state_folder)
        self.find_config()
        self.last_good_config = os.path.join(self.state_folder, "last-good-config.toml")
        self.console_memory = os.path.join(self.state_folder, "console.json")
        self.agent_socket = os.path.join(self.run_folder, "agent.sock")
        self.operator_socket = os.path.join(self.run_folder, "operator.sock")
        self.operator_token = os.path.join(self.state_folder, "operator.token")
        self.hub_lock = os.path.join(self.state_folder, "hub.lock")
        self.start_lock = os.path.join(self.state_folder, "start.lock")
        self.hub_log = os.path.join(self.state_folder, "hub.log")
        self.database = os.path.join(self.state_folder, "pilothouse.db")
        self.intents_database = os.path.join(self.state_folder, "intents.db")

    @classmethod
    def from_environment(cls) -> "Home":
        """Use `PILOTHOUSE_HOME`, or else this user's folders, and remember any XDG folders."""
        if not (root := os.environ.get("PILOTHOUSE_HOME")):
            for variable in XDG_VARIABLES:
                remember_folder(variable, os.environ.get(variable))
        return cls(root)

    def find_config(self) -> None:
        """Choose the folder that has a config, and set the config paths from it.

        Call it again before each read, since a config may be created while a hub runs.
        """
        known = [self.root] if self.root else _known_folders(_CONFIG)
        filled = (folder for entry in _CONFIG_ENTRIES for folder in _folders_with(entry, known))
        self._config_folders = known
        self.config_folder = self.root or next(filled, known[0])
        self.config_file, self.contracts_folder, self.themes_folder, self.hooks_folder = (
            os.path.join(self.config_folder, entry) for entry in _CONFIG_ENTRIES
        )
        self.other_config_files = [
            os.path.join(folder, "config.toml") for folder in known if folder != self.config_folder
        ]

    def other_state_folders(self) -> list[str]:
        """List the other state folders in which a hub has run."""
        used = [] if self.root else _folders_with("hub.lock", _known_folders(_STATE))
        return [f for f in used if os.path.realpath(f) != os.path.realpath(self.state_folder)]

    @property
    def was_used(self) -> bool:
        """Whether a hub has run here. It writes its token once it has made its other files."""
        return os.path.exists(self.operator_token)

    def prepare(self) -> None:
        """Create the folders, closed to other users."""
        os.makedirs(self.config_folder, mode=0o700, exist_ok=True)
        for folder in (self.state_folder, self.run_folder):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            if os.lstat(folder).st_uid != os.getuid():
                raise PermissionError(f"{folder} belongs to another user")
            os.chmod(folder, 0o700)

    def holds(self, path: str | os.PathLike[str]) -> bool:
        """Whether `path` is Pilothouse's own config, state or sockets, under any of its names."""
        own = [
            os.path.join(each, name) for each in self._config_folders for name in _CONFIG_ENTRIES
        ]
        own += [self.state_folder, self.run_folder]
        own += [] if self.root else [_links_folder(), *_known_folders(_STATE)]
        secrets = [self.operator_token, self.database]
        real = os.path.realpath(path)
        # Case-blind, because the file system may be, and config.toml may not exist yet.
        for entry in own:
            if (real + "/").casefold().startswith((os.path.realpath(entry) + "/").casefold()):
                return True
        return os.path.exists(real) and any(
            os.path.exists(entry) and os.path.samefile(real, entry) for entry in own + secrets
        )
