"""Tracks one take-over of a session, and keeps it private from the agent."""

import asyncio
import base64
import re
import secrets
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from urllib.parse import unquote, urlsplit

import anyio
from playwright.async_api import Error, Page

from pilothouse.base.concurrency import spawn
from pilothouse.base.text import shorten
from pilothouse.browser.agent_code import keeps_code_after_reload, reload_clean, tabs_with_code
from pilothouse.browser.live.file_transfer import FileTransfer
from pilothouse.browser.live.helm_chooser import HelmChooser
from pilothouse.browser.live.helm_clipboard import HelmClipboard
from pilothouse.browser.live.helm_picker import HelmPicker
from pilothouse.browser.live.http_sign_in import HttpSignIn
from pilothouse.browser.live.input import FieldEntry, InputForwarder, describe_focus
from pilothouse.browser.live.input_queue import InputQueue
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.protocol.live_view import KeyPress, Mouse
from pilothouse.protocol.orders import FilePart, OfferFiles
from pilothouse.protocol.state import CodeWarning, TakeOverInfo, TypedField
from pilothouse.redaction.typed import codes_in, is_plain_word
from pilothouse.sessions.secrets import SessionSecrets

_MAX_FIELDS = 100
_BROWSER_SECONDS = 5
_PRESSING_KEYS = (KeyPress(key="Enter"), KeyPress(key=" "))
_LONG_WORD = re.compile(r"[^\W_]{6,}")


class TakeOver:
    """Holds a person's queued input, typed-in fields, open prompts and code warnings."""

    def __init__(
        self, browser: SessionBrowser, secrets_: SessionSecrets, on_change: Callable[[], None]
    ) -> None:
        self.id = secrets.token_hex(4)
        self.chooser = HelmChooser(browser, on_change)
        self.picker = HelmPicker(browser, self.id, self.note_entry, on_change)
        self.sign_in = HttpSignIn(browser, self._is_typing, on_change)
        self.clipboard = HelmClipboard()
        self.input = InputQueue(self._new_forwarder, self._is_prompting, on_change)
        self.keeps_keys = False  # whether the holder collects the keys that are typed at a prompt
        self.offered = False  # to the operator's live link, by the console that has the helm
        self.ending = False  # the helm is being given back
        self._browser = browser
        self._secrets = secrets_
        self._on_change = on_change
        self._fields: dict[str, TypedField] = {}
        self._accepted: set[tuple[Tab, int]] = set()  # documents to type in despite their code
        self._cleaning = False
        self._files = FileTransfer()
        self._agents_downloads = [*browser.downloads]

    @property
    def info(self) -> TakeOverInfo:
        return TakeOverInfo(
            fields=list(self._fields.values()),
            keys_waiting=self.input.keys_waiting,
            loss=self.input.loss,
            code=self._code_warning,
            chooser=self.chooser.info,
            picker=self.picker.info,
            sign_in=self.sign_in.info,
        )

    async def begin(self) -> None:
        """Suspends the agent's code, and notes where each tab's history ends."""
        tabs = [tab for tab in self._browser.tabs if tab.target_id]
        noting = (tab.history.begin_take_over(tab.cdp) for tab in tabs)
        await _in_browser([self._browser.suspend_agent_code(), *noting])
        self._on_change()

    async def end(self) -> None:
        """Hides the person's pages and downloads, and resumes the agent's code."""
        await _in_browser([self.chooser.finish_giving()])
        await self.sign_in.finish()
        earlier = self._browser.persons_downloads
        self._browser.persons_downloads = [
            each
            for each in self._browser.downloads
            if each in earlier or each not in self._agents_downloads
        ]
        tabs = [tab for tab in self._browser.tabs if tab.target_id]
        hiding = (tab.history.end_take_over(tab.cdp) for tab in tabs)
        await _in_browser([self._browser.resume_agent_code(), *hiding])

    def change_holder(self) -> None:
        """Drops what the last holder had queued or chosen. What they typed stays private."""
        self.input.discard("the helm was lost")
        self.chooser.stop()
        self.picker.close()
        self.sign_in.stop()
        self.clipboard.clear()
        self._files, self.offered = FileTransfer(), False
        self._fields.clear()
        self._accepted.clear()

    def hand_over_fields(self) -> None:
        """Stops masking the fields that the person has released."""
        released = [field.id for field in self._fields.values() if field.released]
        self._secrets.release(released, [self._source(id) for id in released])

    def note_entry(self, entry: FieldEntry) -> None:
        """Makes a text private, and lists its field for the person."""
        self._secrets.private.add(
            entry.value,
            entry.names,
            entry.page_text,
            field=self._source(entry.field),
            part=entry.part,
            searching=entry.searching,
        )
        self._secrets.released.discard(entry.field)
        known = self._fields.get(entry.field)
        is_new = not known and len(self._fields) < _MAX_FIELDS and entry.value.strip()
        if is_new or (known and entry.password and known.releasable):
            label = entry.label or ("Unnamed field" if entry.names else "Keys outside fields")
            self._fields[entry.field] = TypedField(
                id=entry.field, label=shorten(label, 60), releasable=not entry.password
            )
            self._on_change()

    def note_address(self, url: str) -> None:
        """Makes the codes in a typed address private. The rest tells the agent where it is."""
        parts = urlsplit(url)
        typed = unquote(" ".join((parts.path, parts.query, parts.fragment)))
        others = (word for word in _LONG_WORD.findall(typed) if not is_plain_word(word))
        for code in dict.fromkeys([*codes_in(typed), *others]):
            self.note_entry(
                FieldEntry(field="address", part=code, label="Codes in the address", value=code)
            )

    async def receive_files(self, order: OfferFiles | FilePart) -> None:
        """Answers the file chooser once the files are whole.

        They are masked, since the page may send them later.
        """
        if whole := self._files.receive(self.chooser, order):
            chooser, files = whole
            for each in files:
                self._secrets.private.protect_file(each["buffer"])
            await self.chooser.give(chooser, files)

    async def give_credentials(self, id: str, name: str, password: str) -> None:
        """Answers a request for HTTP authentication. The password's masks are never stored."""
        origin = self.sign_in.require(id).origin
        self.note_entry(FieldEntry(field=f"{origin} sign-in", label="Sign-in name", value=name))
        for secret in (password, base64.b64encode(f"{name}:{password}".encode()).decode()):
            if secret.strip():
                self._secrets.private.protect(secret)
        await self.sign_in.answer(id, name, password)

    def release(self, id: str, released: bool) -> None:
        """Marks a field for the agent to read, or not, once the helm is given back."""
        if id not in self._fields:
            raise ValueError("Nothing was typed into that field.")
        if not self._fields[id].releasable:
            raise ValueError("A password field is always hidden from the agent.")
        self._fields[id] = self._fields[id].model_copy(update={"released": released})
        self._on_change()

    def accept_code(self) -> None:
        """Drops the warning for the current documents, though they hold the agent's code."""
        self._accepted.update((tab, tab.document) for tab in self._tabs_with_code)
        self._on_change()

    async def remove_code(self) -> int:
        """Reloads the pages that hold code. Returns how many fields lost their content."""
        if self._code_warning == "lasting":
            raise ValueError("A reload would only run the agent's code again.")
        if self._cleaning:
            raise ValueError("The page is being reloaded.")
        self._cleaning = True
        try:
            return await reload_clean(self._tabs_with_code)
        finally:
            self._cleaning = False
            self._on_change()

    def _new_forwarder(self, page: Page) -> InputForwarder:
        return InputForwarder(page, self.id, self.note_entry, self.picker.open, self.clipboard)

    async def _is_prompting(self, tab: Tab) -> bool:
        if not self.keeps_keys:
            return False
        await self.chooser.finish_opening(tab)
        sign_in = self.sign_in.info
        return bool(self.chooser.info or self.picker.info or (sign_in and not sign_in.while_typing))

    async def _is_typing(self, tab: Tab) -> bool:
        """Says whether the person's next key may be meant for the page.

        It is not if they are in no text field, and the last thing they did was to press something.
        """
        last = self.input.last_press
        if last and not (isinstance(last, Mouse) or last in _PRESSING_KEYS):
            return True
        focus = await describe_focus(tab.page)
        return not focus or bool(focus.keyboard) or self.input.last_press is not last

    @property
    def _tabs_with_code(self) -> list[Tab]:
        tab = self._browser.active
        found = tabs_with_code(self._browser, tab) if tab else []
        return [each for each in found if (each, each.document) not in self._accepted]

    @property
    def _code_warning(self) -> CodeWarning | None:
        if self._cleaning:  # a key typed now would be overwritten by its field's old content
            return "removable"
        if not (tabs := self._tabs_with_code):
            return None
        lasting = any(keeps_code_after_reload(self._browser, tab) for tab in tabs)
        return "lasting" if lasting else "removable"

    def _source(self, field: str) -> str:
        """Returns the name under which this take-over's values from a field are kept."""
        return f"{self.id} {field}"


async def _in_browser(jobs: Iterable[Awaitable[None]]) -> None:
    """Runs the jobs to their end, but waits only so long for a page that hangs."""

    async def run(job: Awaitable[None]) -> None:
        with suppress(Error):  # a tab may close meanwhile
            await job

    with anyio.CancelScope(shield=True):
        await asyncio.wait([spawn(run(job)) for job in jobs], timeout=_BROWSER_SECONDS)
