"""Enters text into rich editors, code editors and terminals, and checks what they then show.

These keep the text in a model of their own, so they are edited as a person would: by the keys
that select all and undo, and by pasting.
"""

import re
import sys
from dataclasses import dataclass, replace
from typing import Any

from pilothouse.base.failures import REFRESH_REFS, upstream_error
from pilothouse.browser.fields import FormField
from pilothouse.browser.scripts import script
from pilothouse.features.page.actions import editor_text, inputs, keys
from pilothouse.features.page.actions.controls import Control
from pilothouse.features.page.actions.editor_text import Agreement
from pilothouse.features.page.actions.text_entry import UNREAD, lost_text_note, taken_elsewhere
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import ActionHadNoEffect

_TO_END = "Meta+ArrowDown" if sys.platform == "darwin" else "Control+End"
_LONGEST_QUOTE = 400
_NOT_SHOWN = " The text was sent, but the page does not show it as text, so it was not checked."


def _script(name: str) -> str:
    return script("features/page/js/editor-entry.js", name)


@dataclass(frozen=True)
class EditorState:
    """Describes an editor as it was when it was read."""

    text: str  # as drawn, which in a long document may be only the lines in sight
    is_helper: bool
    is_terminal: bool
    is_code: bool
    is_whole: bool  # and not one paragraph of a larger editor
    is_read_only: bool
    is_picture: bool  # it draws its text on a canvas
    has_formatting: bool
    took_key: bool  # it kept the last key from the browser


class Editor:
    """Acts on an editor that has the focus. Each entry returns a note for the reply, or raises."""

    def __init__(
        self, ctx: StepContext, control: Control, field: FormField, before: EditorState
    ) -> None:
        self._ctx, self._control, self._field = ctx, control, field
        self.before = before
        self._has_model = False  # it has shown that it handles selecting, copying or pasting

    @classmethod
    async def of(cls, ctx: StepContext, control: Control, field: FormField) -> "Editor":
        state = EditorState(**await control.evaluate(_script("begin")))
        if state.is_read_only:
            raise upstream_error("Nothing was done: it is read-only.", REFRESH_REFS)
        return cls(ctx, control, field, state)

    async def fill(self, text: str) -> str:
        """Replaces all the text."""
        if self.before.is_terminal:
            return await self._fill_terminal(text)
        if is_rich := not self.before.is_code:
            await self._control.evaluate(inputs.BEGIN_ENTRY)
        old = await self._select_all(save=True)
        if not await self._control.has_focus():
            raise upstream_error("Nothing was done: it does not keep the focus.", REFRESH_REFS)
        if text:
            await self.insert(text)
        elif (self.before.text if old is None else old).strip():
            await keys.press(self._ctx, "Delete")
        if is_rich and not self._has_model:
            await self._commit()
        if not (after := await self._read_back()):
            return UNREAD
        match, found = await self._compare(text, after)
        if match is Agreement.SAME:
            return ""
        if match is Agreement.REWRITTEN:
            return f" The editor shows it as {self._quote(found)}."
        if match is Agreement.IN_PART:
            return " The editor shows only some of its lines, so the rest was not checked."
        if found is None and self._shows_nothing(after):
            return _NOT_SHOWN
        if not after.is_helper and (where := await self._taken_elsewhere(after, text)):
            return where
        problem = f"The text did not stay: the editor made it {self._quote(found)}."
        if found is None:
            problem = "The editor does not show that text in place of its earlier one."
        raise ActionHadNoEffect(f"{problem} {await self._restore(old, after, found)}")

    async def _fill_terminal(self, text: str) -> str:
        self.refuse_lines(text)
        await keys.type_text(self._ctx, text)
        note = await self.check_added(text)
        return f" A terminal's line cannot be replaced, so the text was added to it.{note}"

    def refuse_lines(self, text: str) -> None:
        """Raises if the text has a line break and this is a terminal, where that is a key."""
        if self.before.is_terminal and re.search(r"[\r\n]", text):
            raise upstream_error("Nothing was done: a terminal would run those lines. Use `type`.")

    async def _commit(self) -> None:
        """Leaves the editor for a moment, since a page that has no library for it saves then."""
        done = await inputs.commit(self._ctx, self._control)
        if done and done.left and await self._read_back() and await self._control.has_focus():
            await self._caret_to_end()  # the return may have put it at the start

    async def move_to_end(self) -> None:
        if not self.before.is_terminal:
            await self._caret_to_end()
            self.before = await self._read_back() or self.before  # it may have scrolled

    async def _caret_to_end(self) -> None:
        if self.before.is_whole:
            await keys.press(self._ctx, _TO_END)
        await self._control.evaluate(_script("caretToEnd"))

    async def paste_code(self, text: str) -> bool:
        """Pastes text that a code editor would indent, close or complete if it were typed.

        Returns False, having done nothing, for any other text or editor.
        """
        is_code = self.before.is_code and not self.before.is_terminal
        return is_code and not re.fullmatch(r"[\w .]*", text) and await self._paste(text)

    async def insert(self, text: str) -> None:
        """Puts text in place of the selection, without key events."""
        # Inserted text counts as typed: code is indented again, a bracket is closed, and a line
        # break may start no paragraph. But a rich editor makes a pasted address a link on the
        # selection, so one line is not pasted there.
        pastes = self.before.is_code or "\n" in text
        if pastes and await self._paste(text):
            # A page may forbid pasting. A code editor may have changed lines that are out of sight.
            after = None if self.before.is_code else await self._read_back()
            is_unchanged = after and after.text == self.before.text
            if not is_unchanged or text.strip().rpartition("\n")[2] in self.before.text:
                return
        await self._ctx.page.keyboard.insert_text(text)

    async def check_added(self, text: str, *, at_end: bool = False, caveat: str = "") -> str:
        """Checks that the editor has gained a text. With `at_end`, it may move the caret."""
        if not (after := await self._read_back()):
            return UNREAD
        before, formatted = self.before.text, after.has_formatting
        if editor_text.has_gained(text, before, after.text, formatted=formatted):
            return ""
        if after.is_code and editor_text.has_gained_lines(text, before, after.text):
            return ""
        if after.is_code and editor_text.has_gained_code(text, before, after.text):
            return " The editor has added closing brackets or quotes of its own."
        if at_end and self._has_model and (whole := await self._read_whole()) is not None:
            if "".join(whole.split()).endswith("".join(text.split())):
                return ""
        elif after.is_code and "\n" in text and after.text != before:
            last_line = text.strip().rpartition("\n")[2]
            if editor_text.has_gained_code(last_line, before, after.text):
                return " The editor shows only some of its lines, so the rest was not checked."
        if after.is_terminal or self._shows_nothing(after):
            return _NOT_SHOWN
        if after.is_helper and after.took_key and after.text == before:
            return _NOT_SHOWN  # as at a prompt for a password
        if not after.is_helper and (where := await self._taken_elsewhere(after, before + text)):
            return where
        shown = "other text" if after.is_helper else self._quote(after.text)
        problem = f"The text did not stay: the editor now shows {shown}."
        if after.text == before:
            problem = "The text did not stay: the editor is as it was before."
        raise ActionHadNoEffect(problem + caveat)

    def _shows_nothing(self, after: EditorState) -> bool:
        """Says whether a helper's view has no text by which to judge."""
        return after.is_picture or (after.is_helper and not (self.before.text + after.text).strip())

    async def _taken_elsewhere(self, after: EditorState, text: str) -> str:
        return await taken_elsewhere(self._control, replace(self._field, value=after.text), text)

    async def _compare(self, text: str, after: EditorState) -> tuple[Agreement, str | None]:
        """Compares a text with the editor's. It also returns the editor's, if it can be read."""

        def compare(found: str) -> Agreement:
            is_code = after.is_code and self._has_model and self.before.is_code
            formatted = after.has_formatting
            return editor_text.compare(text, found, is_code=is_code, formatted=formatted)

        if not after.is_helper and compare(after.text) is not Agreement.DIFFERENT:
            return compare(after.text), after.text
        whole = await self._read_whole() if self._has_model else None
        if whole is not None and (after.is_code or compare(whole) is not Agreement.DIFFERENT):
            return compare(whole), whole
        if after.is_helper:
            return editor_text.compare_view(text, self.before.text, after.text), None
        return Agreement.DIFFERENT, after.text

    async def _restore(self, old: str | None, after: EditorState, found: str | None) -> str:
        """Takes a failed fill back as far as that can be verified, and says how it ended."""
        if after.text == self.before.text and (old is None or found in (old, after.text)):
            return "It is as it was before."
        # Without the whole text there is nothing to verify against, and to a terminal the key that
        # undoes means to suspend its program.
        if after.is_helper and old is None:
            return "Nothing was undone, so look at it before you try again."
        if await self._control.has_focus():
            await keys.press(self._ctx, "ControlOrMeta+z")
            is_back = await self._is_back(old)
            if (
                not is_back
                and (old is not None or not self._has_model)
                and await self._control.has_focus()
            ):
                await self._select_all()
                await self._control.evaluate(_script("putBack"))
                is_back = await self._is_back(old)
            if is_back and (
                after.is_code or await self._control.evaluate(_script("hasSavedMarkup"))
            ):
                return "It is as it was before."
            if is_back:
                return "Its text is as it was before, but its formatting may not be."
        return "It could not be put back." + lost_text_note(self._field, old or self.before.text)

    async def _is_back(self, old: str | None) -> bool:
        if not (now := await self._read_back()):
            return False
        return now.text == self.before.text if old is None else await self._read_whole() == old

    async def _select_all(self, *, save: bool = False) -> str | None:
        """Selects all the text, and returns it if the editor hands it over."""
        if self.before.is_whole:
            await keys.press(self._ctx, "ControlOrMeta+a")
        # A rich editor hears of the browser's selection a moment later.
        run = self._control.evaluate if self.before.is_code else self._control.read_back
        copied: Any = await run(_script("copyAll"), save)
        if not copied:
            return None
        if not self.before.is_whole:
            await self._read_back()  # `copyAll` has made the selection
        self._has_model |= copied["has_model"]
        text: str | None = copied["text"]
        return text

    async def _read_whole(self) -> str | None:
        """Reads all the text, also what is out of sight, and leaves the caret after it."""
        if not await self._control.has_focus():
            return None
        text = await self._select_all()
        await keys.press(self._ctx, "ArrowRight")
        return text

    async def _paste(self, text: str) -> bool:
        taken = bool(await self._control.evaluate(_script("paste"), text))
        self._has_model |= taken
        return taken

    async def _read_back(self) -> EditorState | None:
        found = await self._control.read_back(_script("read"))
        return EditorState(**found) if found else None

    def _quote(self, text: str | None) -> str:
        # A cut could split a secret, which the masks would then not know.
        if len(text or "") > _LONGEST_QUOTE:
            return f"a text of {len(text or '')} characters"
        return repr(replace(self._field, value=text or "").shown)
