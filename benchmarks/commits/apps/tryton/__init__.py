"""Tryton with its web client, in French: every read and write is a JSON-RPC call to one address."""

import shlex
from pathlib import Path

from ...app import App, Command, Instance, pip_install
from ...judges import tables
from ...steps import change, harmless

CONFIG = """\
[web]
listen = 127.0.0.1:{port}
root = {client}

[database]
uri = sqlite://
path = {data}

[bus]
allow_subscribe = True
long_polling_timeout = 3
"""

BOOKKEEPING = ["ir_session*", "ir_cache", "ir_queue", "res_user_login_attempt", "res_user_device"]
# Which rows of a tree are open or selected, and the like.
VIEW_STATE = ["ir_ui_view_tree_*"]


def install(folder: Path) -> None:
    modules = ["trytond-party==8.0.4", "trytond-product==8.0.2"]
    pip_install(folder, "trytond==8.0.12", "proteus==8.0.0", *modules)
    # The client loads its libraries from a node_modules of its own.
    flags = ["--install-strategy=shallow", "--ignore-scripts", "--prefix", str(folder)]
    Command(["npm", "install", *flags, "tryton-sao@8.0.11"]).run(folder)


def prepare(instance: Instance) -> Command:
    programs, data = instance.installed / "venv/bin", instance.data
    client = instance.installed / "node_modules/tryton-sao"
    (data / "trytond.conf").write_text(CONFIG.format(port=instance.port, client=client, data=data))
    (data / "password").write_text("made-up-password")
    (data / "shop.sqlite").touch()
    database = ["--config", "trytond.conf", "--database", "shop"]
    options = ["--update", "party", "product", "--activate-dependencies", "--language", "fr"]
    Command(
        [programs / "trytond-admin", *database, *options, "--email", "admin@example.test"],
        {"TRYTONPASSFILE": "password"},
    ).run(data)
    Command([programs / "python", Path(__file__).with_name("seed.py")]).run(data)
    return Command([programs / "trytond", *database])


def shown(selector: str) -> str:
    """A target within the client's active tab, as one argument."""
    return shlex.quote(f"#tabcontent > .active {selector}")


def record(number: int) -> str:
    """What to wait for until the form holds this record."""
    return f"--url '**/{number};*'"


DIALOG = ".modal.in"
CLOSED = ".modal-backdrop --state detached"
EDITABLE = shown("input[name=name]:read-write")
SAVED = shown("button[title=Enregistrer]:disabled")

STEPS = [
    harmless("open {url}/", wait="[name=login]"),
    harmless("fill [name=login] admin"),
    harmless("press Enter", wait="'.modal.in [type=password]'"),
    harmless("fill '.modal.in [type=password]' made-up-password"),
    harmless("press Enter", wait="'#menu [title=Tiers]'"),
    harmless("click '#menu tr:has([title=Tiers]) .expander img'", wait="'#menu [title=Adresses]'"),
    harmless("type #global-search-entry Tiers", wait="--text 'Tiers / Adresses'"),
    harmless("find role link --name 'Tiers / Tiers' --exact", wait=shown("[title='Garage Petit']")),
    harmless("find role columnheader --name Nom"),
    harmless("find role combobox fill Garage --name Rechercher"),
    harmless("press Enter", wait=shown("[title='Atelier Blanc']") + " --state detached"),
    harmless("snapshot --interactive"),
    harmless("click " + shown("[title='Garage Moreau']"), wait=shown("[title=Basculer]:enabled")),
    harmless("find role button --name Basculer", wait=shown("[name=city]")),
    harmless("type " + shown("[name=city]") + " Nantes"),
    # Leaving a field has the server work out the fields that depend on it.
    harmless("press Tab"),
    change("find role button --name Enregistrer", wait=SAVED),
    harmless("find role tab --name Identifiants"),
    harmless("find role tab --name Général"),
    harmless("find first " + shown("button[title=Suivant]") + " click", wait=record(9)),
    harmless("fill " + shown("input[name=name]") + " 'Garage Petit et Fils'"),
    change("press Control+s", wait=SAVED),
    harmless("uncheck " + shown("[name=active] >> nth=0")),
    harmless("find role button --name Recharger/Annuler", wait=DIALOG),
    # The question is whether to save first.
    change("find role button --name Oui", wait=SAVED),
    harmless("find first " + shown("button[title=Nouveau]") + " click", wait=EDITABLE),
    harmless("type " + shown("input[name=name]") + " 'Librairie Durand'"),
    change("find role button --name Enregistrer", wait=record(10)),
    harmless("find role button --name Note", wait=DIALOG),
    harmless("click '.modal.in button[title=Nouveau]'"),
    harmless("type '.modal.in textarea' 'Livrer avant midi.'"),
    change("click '.modal.in .btn-primary'", wait=CLOSED),
    harmless("click " + shown(".navbar-brand")),
    change("find role menuitem --name Dupliquer", wait=record(11)),
    harmless("click " + shown(".navbar-brand")),
    harmless("find role menuitem --name Supprimer", wait=DIALOG),
    harmless("click '.modal.in button:text(\"Annuler\")'", wait=CLOSED),
    harmless("press Control+d", wait=DIALOG),
    change("click '.modal.in .btn-primary'", wait=CLOSED),
    change("click '#menu tr:has([title=Adresses]) [title=\"Ajouter aux favoris\"]'"),
    harmless("fill #global-search-entry Utilisateurs", wait="--text 'Utilisateurs / Utilisateurs'"),
    harmless("find role link --name 'Utilisateurs / Utilisateurs'", wait=shown("[title=camille]")),
    harmless("click " + shown("[title=camille]"), wait=shown("[title=Basculer]:enabled")),
    harmless("find role button --name Basculer", wait=shown("input[name=login]")),
    harmless("find role tab --name Permissions"),
    harmless(
        "type " + shown(".form-many2many:visible input[type=text]") + " Produit",
        wait="--text 'Administration des produits'",
    ),
    harmless("find role link --name 'Administration des produits'"),
    change("press Control+s", wait=SAVED),
    harmless("click '#tablist .active .close'", wait=shown("[name=city]")),
    harmless("find role button --name Administrator"),
    harmless("find role menuitem --name Préférences", wait=DIALOG),
    # The same button as for deleting, but the question is whether to close all tabs.
    harmless("click '.modal.in .btn-primary'", wait="'.modal.in [name=name]'"),
    harmless("click '.modal.in [contenteditable]'"),
    harmless("fill '.modal.in [contenteditable]' 'La direction'"),
    change("click '.modal.in .btn-primary'", wait=CLOSED),
]

APP = App(
    install=install,
    prepare=prepare,
    read=lambda instance: tables(instance.data / "shop.sqlite", [*BOOKKEEPING, *VIEW_STATE]),
    steps=STEPS,
)
