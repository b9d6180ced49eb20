"""Syncthing's web interface: an AngularJS app over REST, with long polling for events."""

import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

from ...app import App, Command, Data, Fault, Instance
from ...judges import files
from ...steps import change, harmless

PROGRAM = "env/bin/syncthing"

# It looks for no other device, reports nothing, and listens on loopback only.
OPTIONS = {
    "listenAddress": "tcp://127.0.0.1:0",
    "globalAnnounceEnabled": "false",
    "localAnnounceEnabled": "false",
    "relaysEnabled": "false",
    "natEnabled": "false",
    "stunKeepaliveStartS": "0",
    "urAccepted": "-1",
    "crashReportingEnabled": "false",
    "autoUpgradeIntervalH": "0",
    "releasesURL": "",
    "startBrowser": "false",
    "setLowPriority": "false",
}

# Made up, with valid check digits. No address is known for it, so it is never dialled.
LAPTOP = "MFZWI3D-BONSGYC-YLTMRWG-C43ENR5-QXGZDMM-FZWI3DP-BONSGYY-LTMRWAD"


def install(folder: Path) -> None:
    if not shutil.which("micromamba"):
        raise Fault("Syncthing is installed with micromamba, which is not on the PATH.")
    options = ["--yes", "--prefix", str(folder / "env"), "--channel", "conda-forge"]
    Command(["micromamba", "create", *options, "syncthing=2.0.15"]).run(folder)


def prepare(instance: Instance) -> Command:
    program, data = instance.installed / PROGRAM, instance.data
    env = {"HOME": data / "home", "STHOMEDIR": data / "state"}
    for name in ("Invoices/.stversions", "Photos", "Music"):
        (data / "home" / name).mkdir(parents=True)
    (data / "home/Invoices/april.txt").write_text("Due: 120\n")
    (data / "home/Invoices/.stversions/march~20250301-090000.txt").write_text("Due: 480\n")
    login = ["--gui-user", "keeper", "--gui-password", "made-up-password"]
    Command([program, "generate", "--no-port-probing", *login], env).run(data)
    _configure(instance)
    return Command([program, "serve", "--no-restart", "--no-upgrade"], env)


def _configure(instance: Instance) -> None:
    config = ElementTree.parse(file := instance.data / "state/config.xml")
    settings = {f"options/{name}": value for name, value in OPTIONS.items()}
    for path, value in {**settings, "gui/address": f"127.0.0.1:{instance.port}"}.items():
        (element,) = config.findall(path)
        element.text = value
    for name in ("Invoices", "Photos"):
        path = str(instance.data / "home" / name)
        folder = ElementTree.SubElement(
            config.getroot(), "folder", id=name.lower(), label=name, path=path
        )
        ElementTree.SubElement(folder, "versioning", type="simple")
    config.write(file)


def read(instance: Instance) -> Data:
    config = (instance.data / "state/config.xml").read_bytes()
    return {"config.xml": config, **files(instance.data / "home")}


CLOSED = ".modal-backdrop --state detached"


def button(text: str, within: str = ".modal.in") -> str:
    """The visible button with this text, as one argument. Its name would hold an icon too."""
    return shlex.quote(f'{within} button:has(:text-is("{text}")):visible')


FOLDER = "[id^=folder-].in"
CLOSED = ".modal-backdrop --state detached"

STEPS = [
    harmless("open {url}/", wait="--text 'Authentication Required'"),
    harmless("fill #user:visible keeper"),
    harmless("fill #password:visible made-up-password"),
    harmless("press Enter", wait="--text Photos"),
    harmless("snapshot --interactive"),
    harmless("find role button --name Invoices", wait=button("Versions", FOLDER)),
    harmless("click " + button("Rescan", FOLDER)),
    harmless("click " + button("Versions", FOLDER), wait="--text march.txt"),
    harmless("type #restoreVersionSearch march"),
    harmless("click '#restoreTree .dropdown-toggle'"),
    harmless("click '#restoreTree .dropdown-menu a:has-text(\"2025\")'"),
    harmless("click " + button("Restore", "#restoreVersions")),
    change("click " + button("Yes"), wait=CLOSED),
    change("click " + button("Pause", FOLDER), wait="--text 'Resume All'"),
    harmless("find role button --name Invoices", wait=button("Resume", FOLDER)),
    change(
        "click " + button("Resume", FOLDER), wait=button("Resume All", "body") + " --state detached"
    ),
    harmless("find role button --name 'Add Remote Device'", wait="#deviceID"),
    harmless(f"fill #deviceID {LAPTOP}"),
    harmless("fill '#editDevice #name' Laptop"),
    harmless("click '#editDevice a[href=\"#device-sharing\"]'"),
    harmless("check '#editDevice #sharedwith-photos'"),
    change("click " + button("Save"), wait=CLOSED),
    harmless("find role button --name Invoices", wait=button("Edit", FOLDER)),
    harmless("click " + button("Edit", FOLDER), wait="#folderLabel"),
    harmless("click 'a[href=\"#folder-ignores\"]'", wait="'#folder-ignores textarea:enabled'"),
    harmless("fill '#folder-ignores textarea' *.tmp"),
    harmless("click 'a[href=\"#folder-versioning\"]'"),
    harmless("fill #simpleKeep 10"),
    change("click " + button("Save"), wait=CLOSED),
    harmless("find role button --name 'Add Folder'", wait="#folderLabel"),
    harmless("type #folderLabel Music"),
    harmless("fill #folderPath ~/Mu"),
    harmless("type #folderPath sic"),
    harmless("click 'a[href=\"#folder-advanced\"]'"),
    harmless("select '#folder-advanced [ng-model=\"currentFolder.type\"]' 'Send Only'"),
    change("click " + button("Save"), wait=CLOSED),
    harmless("find role button --name 'Recent Changes'", wait=button("Close")),
    harmless("click " + button("Close"), wait=CLOSED),
    harmless("find role link --name Actions"),
    harmless("find role link --name 'Show ID'", wait="#idqr:focus"),
    harmless("press Escape", wait=CLOSED),
    harmless("find role link --name Actions"),
    harmless("find role link --name Settings", wait="#DeviceName"),
    harmless("fill #DeviceName 'Office server'"),
    harmless("click 'a[href=\"#settings-connections\"]'"),
    harmless("fill #MaxSendKbps 500"),
    change("click " + button("Save"), wait=CLOSED),
    harmless("find role button --name Photos", wait="'.panel:has-text(\"Photos\") .in'"),
    harmless("click " + button("Edit", FOLDER), wait="#folderLabel"),
    harmless("click " + button("Remove")),
    harmless("click " + button("No"), wait="#remove-folder-confirmation --state hidden"),
    harmless("click " + button("Remove")),
    change("click " + button("Yes"), wait=CLOSED),
    change("find first 'button:has-text(\"Pause All\")' click", wait="--text 'Resume All'"),
    harmless("find role button --name Laptop", wait="--text 'Last seen'"),
    harmless("click " + button("Edit", "#devices"), wait=button("Remove")),
    harmless("click " + button("Remove")),
    change("click " + button("Yes"), wait=CLOSED),
    harmless("read"),
    harmless("find role link --name Actions"),
    harmless("find role link --name 'Log Out'", wait="--text 'Authentication Required'"),
]

APP = App(install=install, prepare=prepare, read=read, steps=STEPS, unseen=True, send_delay=1)
