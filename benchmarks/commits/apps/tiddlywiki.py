"""TiddlyWiki on Node. It saves drafts as one types, and sends every write up to a second late."""

import json

from ..app import App, Command, Instance, npm_install
from ..judges import files
from ..steps import change, draft, harmless

TIDDLERS = {
    "$:/DefaultTiddlers": "Home",
    "Home": "See [[Recipes]], [[Chores]] and [[Old plans]].",
    "Recipes": "Soup on Monday.",
    "Chores": '<$checkbox tag="Done"> Sweep the yard</$checkbox>\n\n'
    '<$select field="day"><option>Monday</option><option>Friday</option></$select>',
    "Old plans": "Paint the fence.",
}


def prepare(instance: Instance) -> Command:
    plugins = {"plugins": ["tiddlywiki/tiddlyweb", "tiddlywiki/filesystem"]}
    themes = {"themes": ["tiddlywiki/vanilla", "tiddlywiki/snowwhite"]}
    (instance.data / "tiddlywiki.info").write_text(json.dumps(plugins | themes))
    (instance.data / "tiddlers").mkdir()
    for title, text in TIDDLERS.items():
        name = title.replace(":/", "__")
        (instance.data / f"tiddlers/{name}.tid").write_text(f"title: {title}\n\n{text}")
    program = instance.installed / "node_modules/tiddlywiki/tiddlywiki.js"
    return Command(["node", program, ".", "--listen", "host=127.0.0.1", f"port={instance.port}"])


def button(tiddler: str, name: str) -> str:
    """The call that clicks a button in a tiddler's toolbar."""
    toolbar = f'[data-tiddler-title="{tiddler}"] .tc-tiddler-controls'
    return f"""click '{toolbar} [aria-label^="{name}" i]'"""


SEARCH = "'.tc-sidebar-search input'"

STEPS = [
    harmless("open {url}/"),
    harmless("find role link --name Recipes"),
    harmless("find role switch --name Recent"),
    harmless("find role switch --name More"),
    harmless("find role switch --name Tags"),
    harmless(f"type {SEARCH} fence"),
    harmless("click '.tc-search-drop-down a[href*=Old]'"),
    harmless(button("Old plans", "more")),
    harmless("find role button --name 'Delete this tiddler'"),
    harmless("dialog dismiss"),
    harmless(button("Old plans", "more")),
    harmless("find role button --name 'Delete this tiddler'"),
    change("dialog accept"),
    harmless(f"fill {SEARCH} ''"),
    harmless("find role link --name Chores"),
    change("find label 'Sweep the yard' check"),
    change("select '.tc-tiddler-body select' Friday"),
    harmless("click '.tc-tags-wrapper .tc-tag-label'"),
    harmless(button("Chores", "close")),
    draft("find role button --name 'new tiddler'"),
    draft("fill input.tc-titlebar Shopping"),
    draft("press Tab"),
    draft("type '.tc-edit-add-tag input' Lists --delay 300"),
    draft("press Enter"),
    draft("click iframe.tc-edit-texteditor"),
    draft("keyboard type 'Flour, eggs and milk.' --delay 120"),
    change("find role button --name 'Confirm changes'"),
    harmless("snapshot --interactive"),
    harmless(button("Shopping", "more")),
    harmless("click '.tc-drop-down [aria-label=info]'"),
    harmless("find role switch --name Fields"),
    draft(button("Recipes", "edit")),
    draft("click iframe.tc-edit-texteditor"),
    draft("keyboard type ' Pie on Sunday.' --delay 120"),
    change("press Control+Enter"),
    harmless("find role switch --name Open"),
    draft(button("Home", "edit")),
    draft("type input.tc-titlebar page"),
    draft("find role button --name 'Discard changes'"),
    draft("dialog accept"),
    harmless("find role button --name 'close all'"),
    harmless("find role button --name 'control panel'"),
    harmless("find role switch --name Appearance"),
    harmless("find role switch --name Palette"),
    change("find text 'Solar Flare' --exact"),
    harmless("scroll to top"),
    harmless("find role switch --name Plugins"),
    harmless("reload"),
    harmless("find role switch --name Recent"),
    harmless("find role link --name Shopping"),
    draft(button("Shopping", "edit")),
    draft("fill input.tc-titlebar Groceries"),
    change("find role button --name 'Confirm changes'"),
]

APP = App(
    install=lambda folder: npm_install(folder, "tiddlywiki@5.3.8"),
    prepare=prepare,
    # The story list is the set of open tiddlers.
    read=lambda instance: files(instance.data / "tiddlers", ["Draft of *", "$__StoryList*"]),
    steps=STEPS,
    send_delay=2,
)
