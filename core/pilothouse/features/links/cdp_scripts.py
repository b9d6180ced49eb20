"""Tracks the init scripts that a CDP client adds, and suspends them during a take-over."""

from dataclasses import dataclass

from pilothouse.browser.cdp_channel import Channel, Message

_ADD, _REMOVE = "Page.addScriptToEvaluateOnNewDocument", "Page.removeScriptToEvaluateOnNewDocument"
# The same two, under their older names.
_ADDING = (_ADD, "Page.addScriptToEvaluateOnLoad")
_REMOVING = (_REMOVE, "Page.removeScriptToEvaluateOnLoad")


@dataclass
class _Script:
    params: Message
    identifier: str  # Chromium's, which changes when the script is added again


class ClientScripts:
    """The init scripts of one client.

    Chromium gives a script a new id when it is restored, so the client's ids are translated.
    """

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._scripts: dict[tuple[str, str], _Script] = {}  # by target session and the client's id
        self._suspended = False

    def trim_command(self, command: Message) -> Message:
        """Returns the parts of a command that are needed when its answer comes."""
        return command if command["method"] in _ADDING else command | {"params": {}}

    def note_answer(self, command: Message, answer: Message) -> None:
        """Remembers the script, if the answered command added one."""
        if command["method"] in _ADDING and (id := answer.get("result", {}).get("identifier")):
            given = command.get("params", {})
            params = {"source": given.get("source", given.get("scriptSource", ""))}
            params |= {"worldName": given["worldName"]} if "worldName" in given else {}
            self._scripts[command.get("sessionId", ""), id] = _Script(params, id)

    def translate_ids(self, command: Message) -> Message:
        """Returns the command, with the current id of any script that it removes."""
        if command["method"] not in _REMOVING:
            return command
        key = (command.get("sessionId", ""), str(command.get("params", {}).get("identifier")))
        script = self._scripts.pop(key, None)
        return command | {"params": {"identifier": script.identifier}} if script else command

    def forget(self, session_id: str) -> None:
        """Drops the scripts of a CDP session that has detached."""
        self._scripts = {key: each for key, each in self._scripts.items() if key[0] != session_id}

    async def suspend(self) -> None:
        """Replaces each script with an empty one, which still creates the client's world."""
        if not self._suspended:
            self._suspended = True
            await self._replace_all({"source": ""})

    async def resume(self) -> None:
        if self._suspended:
            self._suspended = False
            await self._replace_all({})

    async def _replace_all(self, changes: Message) -> None:
        for (session_id, _), script in list(self._scripts.items()):
            self._channel.tell(session_id, _REMOVE, {"identifier": script.identifier})
            answer = await self._channel.ask(session_id, _ADD, script.params | changes)
            script.identifier = answer.get("identifier", script.identifier)
