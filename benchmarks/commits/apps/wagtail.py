"""Wagtail, in English and French. Its editor posts previews and presence while one types."""

import shutil
from pathlib import Path

from ..app import SITES, App, Command, Instance, pip_install
from ..judges import tables
from ..steps import change, harmless

ENV = {"PYTHONPATH": str(SITES), "DJANGO_SETTINGS_MODULE": "magazine.settings"}
BOOKKEEPING = [
    *("django_*", "*.last_login", "*.dismissibles", "wagtailsearch_*"),
    *("wagtailadmin_editingsession", "wagtailcore_pagesubscription"),
]


def install(folder: Path) -> None:
    pip_install(folder, "wagtail==7.0.3", "django==5.2.7")
    # The migrations are slow, so they run once and each start copies their result.
    (folder / "magazine_migrations").mkdir(exist_ok=True)
    (folder / "magazine_migrations/__init__.py").touch()
    (folder / "db.sqlite3").unlink(missing_ok=True)
    Command([folder / "venv/bin/python", "-m", "magazine.seed"], ENV).run(folder)


def prepare(instance: Instance) -> Command:
    shutil.copy(instance.installed / "db.sqlite3", instance.data)
    (instance.data / "magazine_migrations").symlink_to(instance.installed / "magazine_migrations")
    python = instance.installed / "venv/bin/python"
    return Command([python, "-m", "django", "runserver", "--noreload", str(instance.port)], ENV)


ENGLISH = [
    harmless("open {url}/admin/"),
    harmless("fill #id_username editor"),
    harmless("fill #id_password made-up-password"),
    harmless("press Enter"),
    harmless("find role button --name Pages --exact"),
    harmless("click .c-page-explorer__item__link"),
    harmless("type #id_q Light", wait="--url **q=Light*"),
    harmless("find role link --name Lighthouses --exact"),
    harmless("click '[data-side-panel-toggle=preview]'"),
    harmless("type #id_title ' of the north'"),
    harmless("click .public-DraftEditor-content"),
    harmless("keyboard type ' Most run unmanned.'"),
    harmless("click '[data-side-panel-toggle=checks]'"),
    change("find role button --name 'Save draft'"),
    harmless("find role tab --name Promote"),
    harmless("check #id_show_in_menus"),
    harmless("find role button --name 'More actions'"),
    change("click [name=action-publish]"),
    harmless("find role link --name Ferries --exact"),
    harmless("click '[data-side-panel-toggle=status]'"),
    change("find role checkbox click --name Lock"),
    change("find role checkbox click --name Lock"),
    harmless("fill #id_title 'Night ferries'"),
    change("press Control+s"),
    harmless("find role link --name History --exact"),
    harmless("open {url}/admin/pages/2/"),
    harmless("find role link --name Title --exact"),
    harmless("find role button --name \"More options for 'Knots'\""),
    harmless("find role link --name \"Delete page 'Knots'\""),
    harmless('find role link --name "No, don\'t delete it"'),
    harmless("open {url}/admin/pages/6/delete/"),
    change("find role button --name 'Yes, delete it'"),
    harmless("find role button --name Actions --exact"),
    harmless("find text 'Sort menu order'"),
    change("drag '#page_3 .ord button' '#page_7 .ord button'"),
    harmless("find role button --name Settings --exact"),
    harmless("find role link --name Redirects"),
    harmless("find role link --name 'Add redirect'"),
    harmless("fill #id_old_path /weather"),
    harmless("find role button --name 'Choose a page'", wait="'.modal #id_q'"),
    harmless("type '.modal #id_q' Storms", wait="'.modal a.choose-page[data-title=Storms]'"),
    harmless("click '.modal a.choose-page[data-title=Storms]'", wait=".modal --state hidden"),
    change("find role button --name Create"),
    harmless("click .sidebar-footer__account"),
    harmless("find role button --name 'Log out'"),
]

FRENCH = [
    harmless("fill #id_username redactrice"),
    harmless("fill #id_password made-up-password"),
    harmless("click [type=submit]"),
    harmless("fill #menu-search-q Charts"),
    harmless("press Enter"),
    harmless("open {url}/admin/pages/2/"),
    harmless("find role link --name 'Ajouter une sous-page'"),
    harmless("type #id_title 'Les marées'"),
    harmless("click .public-DraftEditor-content"),
    harmless("keyboard type 'Deux fois par jour.'"),
    change("find role button --name 'Enregistrer le brouillon'"),
    harmless('find role button --name "Plus d\'actions"'),
    change("click [name=action-submit]"),
    harmless("open {url}/admin/pages/2/"),
    harmless("check '[data-bulk-action-checkbox][data-object-id=\"7\"]'"),
    harmless("check '[data-bulk-action-checkbox][data-object-id=\"8\"]'"),
    harmless("click '.bulk-actions-buttons a[href*=unpublish]'"),
    change("find role button --name Oui"),
    harmless("open {url}/admin/pages/3/copy/"),
    harmless("fill #id_new_slug tides-2"),
    change("press Enter"),
    harmless("find role button --name Paramètres --exact"),
    harmless("find role link --name Utilisateurs"),
    harmless("find role button --name filtres"),
    harmless("press Escape"),
    harmless("find role link --name 'Editor Roth'"),
    harmless("find role tab --name Rôles"),
    harmless("uncheck #id_is_superuser"),
    harmless("find label Moderators check"),
    change("find role button --name Sauvegarder"),
]

APP = App(
    install=install,
    prepare=prepare,
    read=lambda instance: tables(instance.data / "db.sqlite3", BOOKKEEPING),
    steps=[*ENGLISH, *FRENCH],
    send_delay=0.8,
)
