"""Lists the paired devices and the notification services."""

from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen

from pilothouse.protocol.events import DeviceList, NotifierList
from pilothouse.protocol.orders import RevokeDevice, SendTestNotice
from pilothouse.protocol.phone import DeviceInfo, NotifierInfo
from pilothouse_tui.features.phone.pairing_screen import PairingScreen
from pilothouse_tui.features.phone.recipes import REACH, recipes_dialog
from pilothouse_tui.keymap.shared_bindings import BACK, HELP, NEXT_REQUEST, QUIT, command
from pilothouse_tui.shell.hub_client import HubClient
from pilothouse_tui.shell.opener import Opener
from pilothouse_tui.shell.status_text import MUTED, StatusStyle, format_datetime, justify, one_line
from pilothouse_tui.widgets.document import DocumentView
from pilothouse_tui.widgets.footer import Footer
from pilothouse_tui.widgets.label import StableLabel
from pilothouse_tui.widgets.lines import StyledLine, text_lines
from pilothouse_tui.widgets.row_list import RowList
from pilothouse_tui.widgets.top_bar import TopBar

_NO_DEVICE = "No device is paired. {phone.pair} pairs one."
_NO_SERVICE = (
    "No service is set. To be told of a request, set urls under [notifications] in config.toml, "
    'as in urls = ["ntfys://ntfy.sh/A-SECRET-TOPIC"].'
)
_A_NOTIFIER = "urls or a command under [notifications]"
_COMMAND = "The command under [notifications] is run for each request."


class DeviceRows(RowList[DeviceInfo]):
    """Draws each device with its state, and when and where it was paired."""

    BORDER_TITLE = "Paired devices"

    def identify(self, item: DeviceInfo) -> str:
        return item.id

    def height_of(self, item: DeviceInfo) -> int:
        return 2

    def draw(self, item: DeviceInfo, width: int) -> list[Content]:
        name = Content.styled(one_line(item.name), "bold")
        paired = f"paired {format_datetime(item.paired_at)} at {one_line(item.address)}"
        return [justify(name, _device_status(item).label, width), Content.styled(paired, MUTED)]


def _device_status(device: DeviceInfo) -> StatusStyle:
    if device.moved:
        return StatusStyle("▲", "the hub's address has changed: pair it again", "$text-warning")
    if device.connected:
        return StatusStyle("●", "connected now", "$text-success")
    return StatusStyle("○", f"last seen {format_datetime(device.last_seen_at)}", MUTED)


def _notifier_lines(notifier: NotifierInfo) -> list[StyledLine]:
    text, style = "○ no notice sent yet", MUTED
    if notifier.problem:
        text, style = f"✕ {notifier.problem}", "$text-error"
    elif notifier.last_sent_at:
        text, style = f"✓ last notice {format_datetime(notifier.last_sent_at)}", "$text-success"
    return text_lines(text, style, one_line(notifier.name), "bold")


def _notice_lines(services: NotifierList) -> list[StyledLine]:
    lines = [line for notifier in services.notifiers for line in _notifier_lines(notifier)]
    lines = lines or text_lines(_NO_SERVICE, MUTED)
    return lines + text_lines(_COMMAND, MUTED) if services.has_command else lines


def _waiting_status(devices: DeviceList, services: NotifierList) -> StatusStyle:
    """Say whether calls wait for a person while no console is open, and if not, what is missing."""
    is_paired = any(not device.moved for device in devices.devices)
    is_told = bool(services.notifiers or services.has_command)
    if is_paired and is_told:
        if not services.has_command and all(each.problem for each in services.notifiers):
            words = "With no console open, you may miss calls: every service has a problem."
            return StatusStyle("▲", words, "$text-warning")
        return StatusStyle("✓", "With no console open, calls wait for you.", "$text-success")
    if is_paired:
        words = f"calls wait only while a device has its page open. Set {_A_NOTIFIER}."
    else:
        needs = "a paired device" if is_told else f"a paired device, and {_A_NOTIFIER}"
        words = f"calls do not wait for you. That needs {needs}."
    return StatusStyle("○", f"With no console open, {words}", MUTED)


class PhoneScreen(Screen[None]):
    """Shows the devices, the services, and whether the two let the operator leave the desk."""

    help_topic = "Phone"
    AUTO_FOCUS = "DeviceRows"
    OPERATOR_KEYS = ["phone.pair", "phone.revoke", "phone.test"]
    BINDINGS = [
        BACK,
        NEXT_REQUEST,
        command("p", "pair", "Pair", "Pair a device, with a QR code", id="phone.pair", show=True),
        command(
            "x,delete",
            "revoke",
            "Revoke",
            "End this device's access at once",
            id="phone.revoke",
            show=True,
        ),
        command(
            "t", "test", "Test", "Send a test notice to every service", id="phone.test", show=True
        ),
        REACH,
        HELP,
        QUIT,
    ]

    def __init__(self, hub: HubClient, opener: Opener) -> None:
        super().__init__()
        self._hub, self._opener = hub, opener
        self._devices = DeviceRows()
        self._notices = DocumentView()
        self._notices.border_title = "Notices"

    def compose(self) -> ComposeResult:
        yield TopBar(self._hub, "Phone")
        yield self._devices.add_class("pane")
        yield self._notices.add_class("pane")
        yield StableLabel(id="waiting")
        yield Footer(self._hub)

    def on_mount(self) -> None:
        self._hub.changed.subscribe(self, self._update)
        self._update(None)

    def _update(self, _: None) -> None:
        devices, services = self._hub.latest(DeviceList), self._hub.latest(NotifierList)
        self._devices.empty = _NO_DEVICE if devices else ""
        self._devices.show(devices.devices if devices else [])
        self._notices.show(_notice_lines(services) if services else [])
        waiting = _waiting_status(devices, services).label if devices and services else Content()
        self.query_one("#waiting", StableLabel).update(waiting)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        match action:
            case "pair":
                return self._hub.latest(DeviceList) is not None
            case "revoke":
                return self._devices.current is not None
            case "test":
                services = self._hub.latest(NotifierList)
                return bool(services and services.notifiers)
        return True

    async def action_pair(self) -> None:
        await self.app.push_screen(PairingScreen(self._hub, self._opener))

    def action_revoke(self) -> None:
        async def revoke(device: DeviceInfo) -> None:
            if await self._hub.ask(RevokeDevice(device=device.id)):
                app.notify(device.name, title="Revoked")

        app = self.app  # the screen may have closed by the time the hub replies
        if device := self._devices.current:
            app.run_worker(revoke(device))

    def action_test(self) -> None:
        self._hub.post(SendTestNotice())
        self.notify("Sending a test notice. The list shows how each service fares.")

    async def action_explain_reach(self) -> None:
        await self.app.push_screen(recipes_dialog())
