"""Redmine, in Japanese: Rails forms, links that send a hidden form, and context menus."""

import shutil
from pathlib import Path

from ...app import App, Command, Fault, Instance
from ...judges import tables
from ...steps import change, harmless

DEBIAN_COPY = Path("/usr/share/redmine")
DATABASE = "production:\n  adapter: sqlite3\n  database: {file}\n  timeout: 30000\n"

# Sessions, and what Redmine remembers of the pages that a user has seen.
BOOKKEEPING = ["tokens", "user_preferences", "users.last_login_on", "users.updated_on"]


def install(folder: Path) -> None:
    """Copy Debian's Redmine, which would otherwise keep its data in /etc and /var."""
    if not DEBIAN_COPY.exists():
        raise Fault("Redmine needs these Debian packages: redmine redmine-sqlite ruby-webrick")
    site = folder / "site"
    ignore = shutil.ignore_patterns("instances", "database.yml", "Gemfile.lock")
    shutil.copytree(DEBIAN_COPY, site, ignore=ignore, dirs_exist_ok=True)
    gems = (site / "Gemfile").read_text().replace(str(DEBIAN_COPY), str(site))
    (site / "Gemfile").write_text(f"{gems}\ngem 'webrick'\n")
    (site / "instances").mkdir(exist_ok=True)


def prepare(instance: Instance) -> Command:
    site, data = instance.installed / "site", instance.data
    (site / "instances/default").unlink(missing_ok=True)
    (site / "instances/default").symlink_to(data)
    for name in ("config", "files", "log", "tmp"):
        (data / name).mkdir()
    (data / "config/database.yml").write_text(DATABASE.format(file=data / "db.sqlite3"))
    (data / "config/secret_key.txt").write_text("made-up-key")
    env = {"RAILS_ENV": "production"}
    Command(["bin/rails", "runner", Path(__file__).with_name("seed.rb")], env).run(site)
    address = ["--binding", "127.0.0.1", "--port", str(instance.port)]
    return Command([site / "bin/rails", "server", *address, "--pid", data / "server.pid"], env)


IDLE = "#ajax-indicator --state hidden"

STEPS = [
    harmless("open {url}/projects/souko/issues"),
    harmless("fill #username admin"),
    harmless("fill #password made-up-password"),
    harmless("find role button --name ログイン"),
    harmless("snapshot --interactive"),
    harmless("find role link --name 題名 --exact"),
    harmless("select #operators_status_id すべて"),
    harmless("find role link --name 適用"),
    harmless("find role link --name 在庫数が合わない"),
    change("find first '#content > .contextual .icon-fav-off' click", wait="'.icon-fav >> nth=0'"),
    harmless("find first '#content > .contextual .icon-edit' click"),
    harmless("select #issue_status_id 進行中", wait=IDLE),
    harmless("type #issue_notes '棚の数を確認しています。'"),
    harmless("click '#add_notes .tab-preview'", wait="'#preview_issue_notes p'"),
    change("click '#issue-form [name=commit]'"),
    harmless("click '#relations .contextual a'"),
    harmless("type #relation_issue_to_id 棚卸", wait="'.ui-autocomplete li'"),
    harmless("click '.ui-autocomplete li'"),
    change("click '#new-relation-form [type=submit]'", wait="#relation-1"),
    harmless("find first '#content > .contextual .icon-time-add' click"),
    harmless("fill #time_entry_hours 1.5"),
    harmless("select #time_entry_activity_id 開発作業"),
    harmless("fill #time_entry_comments 原因の調査"),
    change("press Enter"),
    harmless("open {url}/projects/souko/issues?set_filter=1"),
    harmless("click '#issue-3 .js-contextmenu'", wait="'#context-menu ul >> nth=0'"),
    harmless("hover '#context-menu a:text-is(\"優先度\")'"),
    change("click '#context-menu a:text-is(\"高め\")'", wait="#flash_notice"),
    harmless("click '#issue-2 .js-contextmenu'", wait="'#context-menu ul >> nth=0'"),
    harmless("click '#context-menu .icon-del'"),
    harmless("dialog dismiss"),
    harmless("click '#issue-5 .js-contextmenu'", wait="'#context-menu .icon-del[href*=\"=5\"]'"),
    harmless("click '#context-menu .icon-del'"),
    change("dialog accept", wait="#issue-5 --state detached"),
    harmless("find role link --name 新しいチケット"),
    harmless("select #issue_tracker_id 機能", wait=IDLE),
    harmless("fill #issue_subject バーコードで入荷を登録したい"),
    harmless("select #issue_assigned_to_id '花子 佐藤'"),
    change("find role button --name 作成 --exact"),
    harmless("fill #q 請求書"),
    harmless("press Enter", wait="#search-results"),
    harmless("click '#main-menu .gantt'"),
    harmless("click '#main-menu .wiki'"),
    harmless("fill #content_text '出荷は十五時に締め切ります。'"),
    harmless("click .tab-preview", wait="'.wiki-preview p'"),
    change("find role button --name 保存"),
    harmless("click '#main-menu .settings'"),
    harmless("click #tab-members"),
    harmless("find role link --name 新しいメンバー", wait="#principal_search"),
    harmless("type #principal_search suzuki", wait="'#principals >> text=田中' --state detached"),
    harmless("check '#principals input'"),
    harmless("find first '.roles-selection input' check"),
    change("click #member-add-submit", wait="#member-3"),
    harmless("open {url}/users"),
    change("click 'tr:has-text(\"tanaka\") .icon-lock'", wait="text=tanaka --state detached"),
    harmless("read"),
    harmless("find role link --name ログアウト", wait="#username"),
]

APP = App(
    install=install,
    prepare=prepare,
    read=lambda instance: tables(instance.data / "db.sqlite3", BOOKKEEPING),
    steps=STEPS,
    unseen=True,
)
