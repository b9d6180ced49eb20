"""Keys, sent to whatever has the focus."""

from pilothouse.commands import kinds
from pilothouse.commands.outcome import Outcome
from pilothouse.commands.reaction import reacting
from pilothouse.commands.stage import Stage
from pilothouse.commands.table import Operand, verb
from pilothouse.effects import Effect

_NAMES = {
    **{
        name.lower(): name
        for name in (
            *("Enter", "Tab", "Escape", "Backspace", "Delete", "Space", "Home", "End", "Insert"),
            *("PageUp", "PageDown", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"),
            *("Control", "Alt", "Shift", "Meta", *(f"F{number}" for number in range(1, 13))),
        )
    },
    **{side: f"Arrow{side.title()}" for side in ("up", "down", "left", "right")},
    "ctrl": "Control",
    "cmd": "Meta",
    "esc": "Escape",
    "return": "Enter",
    "del": "Delete",
}
KEY = Operand(
    "key",
    kinds.Kind(lambda text, _: "+".join(_NAMES.get(key.lower(), key) for key in text.split("+"))),
)


@verb(
    "press", Effect.INTERACT, "Press a key, such as Enter, Tab or Control+a.", KEY, aliases=("key",)
)
async def press(stage: Stage, key: str) -> Outcome:
    outcome = Outcome({"pressed": key}, f"Pressed {key}.")
    async with reacting(stage, outcome):
        await stage.page.keyboard.press(key)
    return outcome
