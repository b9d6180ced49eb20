"""Where one hub keeps its config, state and sockets.

Every CLI call loads this module, so it imports as little as it can.
"""

import os
import zlib

# sun_path holds 104 bytes on macOS and 108 on Linux.
_SOCKET_FOLDER_LIMIT = 100 - len("/operator.sock")


class Home:
    def __init__(self, root: str | os.PathLike[str] | None = None) -> None:
        """Everything lives under `root`; without one, in the platform's usual folders."""
        self.root = os.path.abspath(os.path.expanduser(root)) if root else None
        if self.root:
            self.config_folder = self.root
            self.state_folder = os.path.join(self.root, "state")
        else:
            import platformdirs

            self.config_folder = platformdirs.user_config_dir("pilothouse")
            self.state_folder = platformdirs.user_state_dir("pilothouse")
        # Not XDG_RUNTIME_DIR: MCP hosts strip it, and their agents would start a second hub.
        self.run_folder = os.path.join(self.root or self.state_folder, "run")
        if len(os.fsencode(self.run_folder)) > _SOCKET_FOLDER_LIMIT:
            digest = zlib.crc32(os.fsencode(os.path.realpath(self.run_folder)))
            self.run_folder = f"/tmp/pilothouse-{os.getuid()}-{digest:08x}"

        self.config_file = os.path.join(self.config_folder, "config.toml")
        self.contracts_folder = os.path.join(self.config_folder, "contracts")
        self.themes_folder = os.path.join(self.config_folder, "themes")
        self.hooks_folder = os.path.join(self.config_folder, "hooks")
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
        return cls(os.environ.get("PILOTHOUSE_HOME"))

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
        own = [self.config_file, self.contracts_folder, self.themes_folder, self.hooks_folder]
        own += [self.state_folder, self.run_folder]
        secrets = [self.operator_token, self.database]
        real = os.path.realpath(path)
        # Case-blind, because the file system may be, and config.toml may not exist yet.
        for entry in own:
            if (real + "/").casefold().startswith((os.path.realpath(entry) + "/").casefold()):
                return True
        return os.path.exists(real) and any(
            os.path.exists(entry) and os.path.samefile(real, entry) for entry in own + secrets
        )
