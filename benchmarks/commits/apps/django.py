"""Django's admin, in English, German and Japanese: plain forms, and pop-up windows."""

from ..app import SITES, App, Command, Instance, pip_install
from ..judges import tables
from ..steps import change, harmless


def prepare(instance: Instance) -> Command:
    python = instance.installed / "venv/bin/python"
    env = {"PYTHONPATH": str(SITES), "DJANGO_SETTINGS_MODULE": "shop.settings"}
    Command([python, "-m", "shop.seed"], env).run(instance.data)
    return Command([python, "-m", "django", "runserver", "--noreload", str(instance.port)], env)


ENGLISH = [
    harmless("open {url}/en/admin/"),
    harmless("fill #id_username manager"),
    harmless("fill #id_password made-up-password"),
    harmless("find role button --name 'Log in'"),
    harmless("find role link --name Customers --exact"),
    harmless("snapshot --interactive"),
    harmless("fill #searchbar Mori"),
    harmless("press Enter"),
    harmless("click '.column-email .text a'"),
    harmless("find role link --name 'Kenji Mori'"),
    harmless("type #id_notes 'Asked us to delete the old address.'"),
    harmless("check #id_newsletter"),
    change("click [name=_continue]"),
    harmless("fill #id_email kenji@example.test"),
    change("press Enter"),
    harmless("find role link --name 'Lena Mori'"),
    harmless("click .deletelink"),
    harmless("click .cancel-link", wait="#id_name"),
    harmless("click .deletelink"),
    change("click '#content [type=submit]'"),
    harmless("find role link --name Invoices --exact"),
    harmless("find role link --name 'March 2026'"),
    harmless("find first .action-select check"),
    harmless("select [name=action] mark_paid"),
    change("click [name=index]"),
    harmless("select #id_form-1-state paid"),
    change("click [name=_save]"),
    harmless("click '.object-tools .addlink'"),
    harmless("click .select2-selection"),
    harmless(
        "type .select2-search__field 'Omar Roth'",
        wait=".select2-results__option--highlighted:only-child",
    ),
    harmless("press Enter"),
    harmless("fill #id_amount 480"),
    harmless("find role link --name Today"),
    change("click [name=_addanother]"),
    harmless("click #add_id_customer"),
    harmless("tab t2"),
    harmless("batch 'fill #id_name Yara' 'fill #id_email yara@example.test'"),
    change("click [name=_save]"),
    harmless("tab t1"),
    harmless("find role link --name Coupons --exact"),
    change("find first '.field-removal a' click"),
    harmless("find role link --name Users --exact"),
    harmless("find role link --name clerk --exact"),
    harmless("check #id_is_staff"),
    harmless("fill #id_user_permissions_input 'delete invoice'"),
    harmless("click #id_user_permissions_add_all"),
    harmless("scroll to end"),
    change("click [name=_save]"),
    harmless("find role button --name 'Log out'"),
]

GERMAN = [
    harmless("open {url}/de/admin/shop/customer/"),
    harmless(
        "batch 'fill #id_username manager' 'fill #id_password made-up-password' 'press Enter'"
    ),
    harmless("find role link --name Ja --exact"),
    harmless("find role link --name Alle --exact"),
    harmless("click '.paginator a.end'"),
    harmless("check #action-toggle"),
    harmless("select [name=action] delete_selected"),
    # A POST, but it only gives the page that asks.
    harmless("find role button --name Ausführen"),
    change("find role button --name 'Ja, ich bin sicher'"),
    harmless("open {url}/de/admin/shop/coupon/add/"),
    change("batch 'fill #id_code HERBST' 'fill #id_percent 15' 'click [name=_save]'"),
    harmless("find first '#result_list tbody th a' click"),
    harmless("find role link --name Geschichte"),
    harmless("back"),
    harmless("fill #id_percent 25"),
    harmless("focus [name=_save]"),
    change("press Space"),
    harmless("find role link --name 'Passwort ändern'"),
    harmless("fill #id_old_password made-up-password"),
    harmless("fill #id_new_password1 another-made-up-one"),
    harmless("fill #id_new_password2 another-made-up-one"),
    change("press Enter"),
]

JAPANESE = [
    harmless("open {url}/ja/admin/shop/customer/"),
    harmless("fill #searchbar Costa"),
    harmless("find role button --name 検索"),
    harmless("find role link --name 'Ines Costa'"),
    harmless("fill #id_notes 請求書は郵送してください"),
    change("find role button --name 保存して編集を続ける"),
    harmless("click .theme-toggle"),
    harmless("find role link --name 削除 --exact"),
    change("find role button --name はい"),
    harmless("find role link --name グループ --exact"),
    harmless("click '.object-tools .addlink'"),
    harmless("type #id_name 経理"),
    harmless("select #id_permissions_from 1"),
    harmless("click #id_permissions_add"),
    change("find role button --name 保存 --exact"),
    harmless("read"),
    harmless("find role button --name ログアウト"),
]

APP = App(
    install=lambda folder: pip_install(folder, "django==5.2.7"),
    prepare=prepare,
    read=lambda instance: tables(instance.data / "db.sqlite3", ["django_*", "*.last_login"]),
    steps=[*ENGLISH, *GERMAN, *JAPANESE],
)
