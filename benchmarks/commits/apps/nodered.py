"""Node-RED. Edits stay in the browser until they are deployed; injecting runs a flow."""

import json

from ..app import App, Command, Instance, npm_install
from ..judges import files
from ..steps import change, harmless


def prepare(instance: Instance) -> Command:
    settings = {
        "uiHost": "127.0.0.1",
        "uiPort": instance.port,
        "flowFile": "flows.json",
        "credentialSecret": False,
        "externalModules": {"palette": {"allowInstall": False}},
        "editorTheme": {"tours": False, "palette": {"catalogues": []}},
    }
    log = {"filename": "pump.log", "overwriteFile": "false", "appendNewline": True}
    flows = [
        {"id": "garden", "type": "tab", "label": "Garden"},
        {"id": "cellar", "type": "tab", "label": "Cellar"},
        _node("start", "inject", 150, 80, ["log", "show"]) | {"payloadType": "date", "repeat": ""},
        _node("log", "file", 400, 80, []) | log,
        _node("show", "debug", 400, 160, []) | {"active": True, "tosidebar": True},
    ]
    (instance.data / "settings.js").write_text(f"module.exports = {json.dumps(settings)}")
    (instance.data / "flows.json").write_text(json.dumps(flows))
    return Command(
        ["node", instance.installed / "node_modules/node-red/red.js", "-u", instance.data]
    )


def _node(name: str, kind: str, x: int, y: int, wires: list[str]) -> dict[str, object]:
    return {"id": name, "name": name, "type": kind, "z": "garden", "x": x, "y": y, "wires": [wires]}


DEPLOY = "click #red-ui-header-button-deploy"
MENU = "click #red-ui-header-button-sidemenu"
TRAY_CLOSED = ".red-ui-tray --state detached"

STEPS = [
    harmless("open {url}/", wait="#start"),
    harmless("snapshot --interactive"),
    harmless("click #red-ui-tab-debug-link-button"),
    change("batch 'mouse move 267 163' 'mouse down' 'mouse up'"),
    change("click '#start .red-ui-flow-node-button-button'"),
    harmless("click #red-ui-sidebar-debug-clear"),
    harmless("dblclick #log", wait="#node-input-name"),
    harmless("fill #node-input-name 'Pump log'"),
    harmless("uncheck #node-input-appendNewline"),
    harmless("click #node-dialog-ok", wait=TRAY_CLOSED),
    change(DEPLOY),
    harmless("dblclick #show", wait="#node-input-name"),
    harmless("check #node-input-console"),
    harmless("click #node-dialog-cancel", wait=TRAY_CLOSED),
    harmless("type '#red-ui-palette-search input' delay"),
    harmless("drag '.red-ui-palette-node[data-palette-type=delay]' #red-ui-workspace-chart"),
    change("press Control+d"),
    harmless("click #show"),
    harmless("press Delete"),
    harmless("press Control+z"),
    harmless("click #log"),
    harmless("press Enter", wait="#node-input-name"),
    # It says "Delete", but only the next deploy reaches the server.
    harmless("click #node-dialog-delete", wait=TRAY_CLOSED),
    harmless("click #red-ui-header-button-deploy-options"),
    harmless("click #deploymenu-item-node"),
    change(DEPLOY),
    harmless("press Control+f"),
    harmless("keyboard type start", wait=".red-ui-search-result"),
    harmless("press Enter"),
    harmless("click #red-ui-tab-cellar"),
    harmless("dblclick #red-ui-tab-cellar", wait="#node-input-name"),
    harmless("fill #node-input-name Basement"),
    harmless("press Control+Enter", wait=TRAY_CLOSED),
    change("find text Deploy --exact"),
    harmless(MENU),
    harmless("click #menu-item-export", wait="#red-ui-clipboard-dialog-export-rng-full"),
    harmless("click #red-ui-clipboard-dialog-export-rng-full"),
    harmless("click '#red-ui-clipboard-dialog-export-tabs a[href$=local]'"),
    harmless("fill #red-ui-clipboard-dialog-tab-library-name backup.json"),
    change("click #red-ui-clipboard-dialog-export"),
    harmless(MENU),
    harmless("click #menu-item-import"),
    harmless(
        """fill #red-ui-clipboard-dialog-import-text '[{"id":"t","type":"tab","label":"Roof"}]'"""
    ),
    harmless("press End", wait="#red-ui-clipboard-dialog-ok:enabled"),
    harmless("click #red-ui-clipboard-dialog-ok"),
    change(DEPLOY),
    harmless("click #red-ui-tab-help-link-button"),
    harmless("click #red-ui-view-zoom-out"),
    harmless("click #red-ui-view-zoom-zero"),
    harmless(MENU),
    harmless("click #menu-item-user-settings"),
    harmless("click #node-dialog-ok", wait=TRAY_CLOSED),
    harmless("reload", wait=".red-ui-tab"),
]

APP = App(
    install=lambda folder: npm_install(folder, "node-red@4.0.9"),
    prepare=prepare,
    # The dot files hold backups, and the editor's layout and preferences.
    read=lambda instance: files(instance.data, [".*", "*.$$$"]),
    steps=STEPS,
    send_delay=0.6,
)
