"""WordPress, in German: forms, links that change data, reads by POST, a heartbeat and REST."""

import shutil
import subprocess
from pathlib import Path

from ...app import App, Command, Data, Fault, Instance
from ...steps import change, harmless

HERE = Path(__file__).parent
DEBIAN_COPY = Path("/usr/share/wordpress")
PACKAGES = "wordpress wordpress-l10n wordpress-theme-twentytwentyone php-cli mariadb-server"

# WordPress makes empty drafts, locks and caches when a page is only opened. They are left out.
POSTS = "SELECT ID FROM wp_posts WHERE post_status NOT IN ('auto-draft', 'inherit')"
QUERIES = {
    "posts": f"SELECT * FROM wp_posts WHERE ID IN ({POSTS})",
    "terms": "SELECT * FROM wp_terms",
    "terms of posts": f"SELECT * FROM wp_term_relationships WHERE object_id IN ({POSTS})",
    "comments": "SELECT * FROM wp_comments",
    "users": "SELECT * FROM wp_users",
    "roles": "SELECT * FROM wp_usermeta WHERE meta_key = 'wp_capabilities'",
    "options": """SELECT * FROM wp_options WHERE option_name NOT RLIKE
        'transient|^cron$|_(key|salt)$|^(can_compress_scripts|recently_activated)$'""",
}


def install(folder: Path) -> None:
    """Copy Debian's WordPress, whose own settings file only reads from /etc."""
    theme = DEBIAN_COPY / "wp-content/themes/twentytwentyone"
    german = DEBIAN_COPY / "wp-content/languages/de_DE.mo"
    if not (theme.exists() and german.exists() and all(map(shutil.which, ["php", "mariadb"]))):
        raise Fault(f"WordPress needs these Debian packages: {PACKAGES}")
    shutil.copytree(DEBIAN_COPY, folder / "site", dirs_exist_ok=True)


def prepare(instance: Instance) -> Command:
    site = instance.installed / "site"
    shutil.copy(HERE / "wp-config.php", site)
    env = {"BLOG_SITE": site, "BLOG_DATA": instance.data, "BLOG_URL": instance.url}
    return Command(["sh", HERE / "serve.sh", f"127.0.0.1:{instance.port}"], env)


def read(instance: Instance) -> Data:
    script = "".join(f"SELECT '=='; {query} ORDER BY 1, 2;" for query in QUERIES.values())
    client = ["mariadb", "--no-defaults", "--socket=db.sock", "--user=root", "--skip-column-names"]
    output = subprocess.check_output([*client, "--execute", script, "blog"], cwd=instance.data)
    return dict(zip(QUERIES, output.split(b"==\n")[1:], strict=True))


STEPS = [
    harmless("open {url}/wp-admin/"),
    harmless("fill #user_login redaktion"),
    harmless("fill #user_pass made-up-password"),
    harmless("check #rememberme"),
    harmless("find role button --name Anmelden", wait="#dashboard-widgets"),
    # Folding a box and hiding a column are stored, by POST, as the user's view of the page.
    harmless("click '#dashboard_activity .handlediv'"),
    harmless("fill #title 'Notiz zur Fähre'"),
    harmless("type #content 'Fahrplan anfragen.'"),
    change("click #save-post"),
    harmless("click '#menu-posts > a'"),
    # The page's heartbeat, a POST after 15 seconds, falls between two of these keys.
    harmless("wait 12000"),
    harmless("type #post-search-input Sturm --delay 900"),
    harmless("press Enter"),
    harmless("hover #post-103"),
    change("click '#post-103 .submitdelete'"),
    change("find role link --name Widerrufen"),
    harmless("click '.subsubsub .publish a'"),
    harmless("click 'thead .column-title a'"),
    harmless("select #filter-by-date 202503"),
    harmless("click #post-query-submit"),
    harmless("hover #post-102"),
    harmless("click '#post-102 .editinline'"),
    harmless("fill '#edit-102 [name=post_title]' 'Hafenfest im Juli'"),
    harmless("type '#edit-102 .tax_input_post_tag' ', Ver'"),
    change("click '#edit-102 .save'", wait="#post-102"),
    harmless("check #cb-select-105"),
    harmless("select #bulk-action-selector-top trash"),
    change("click #doaction"),
    harmless("click '#menu-comments > a'"),
    harmless("hover #comment-1"),
    change("click '#comment-1 .approve a'"),
    harmless("hover #comment-2"),
    harmless("click '#comment-2 .reply button'"),
    harmless("type #replycontent 'Am ersten Mai.'"),
    harmless("click #qt_replycontent_link"),
    # The search for a post to link to is a POST.
    harmless("type #wp-link-search Fähre", wait="'#search-results li'"),
    harmless("click '#wp-link-cancel button'"),
    change("click '#replysubmit .save'"),
    harmless("open {url}/wp-admin/edit-tags.php?taxonomy=post_tag"),
    harmless("fill #tag-name Wetter"),
    change("press Enter", wait="'#the-list >> text=Wetter'"),
    harmless("hover #tag-2"),
    harmless("click '#tag-2 .delete-tag'"),
    harmless("dialog dismiss"),
    harmless("click '#tag-2 .delete-tag'"),
    change("dialog accept"),
    harmless("click '#menu-users > a'"),
    harmless("check #user_3"),
    harmless("select #new_role editor"),
    change("click #changeit"),
    harmless("check #user_4"),
    harmless("select #bulk-action-selector-top delete"),
    harmless("click #doaction"),
    change("click #submit"),
    harmless("click '#menu-media > a'", wait="#media-search-input"),
    # The media library is read by POST.
    harmless("type #media-search-input Kran"),
    harmless("select #media-attachment-filters image"),
    harmless("open {url}/wp-admin/post-new.php", wait=".editor-post-title"),
    harmless("type .editor-post-title 'Leuchtturm wird saniert'"),
    harmless("press Enter"),
    harmless("keyboard type 'Die Arbeiten beginnen im Herbst.'"),
    harmless("click .editor-post-publish-panel__toggle"),
    change("click '.editor-post-publish-panel .editor-post-publish-button'"),
    harmless("open {url}/?p=101"),
    harmless("fill #comment 'Der Fahrplan steht jetzt fest.'"),
    change("click #submit"),
    harmless("read"),
    harmless("hover #wp-admin-bar-my-account"),
    harmless("click '#wp-admin-bar-logout a'"),
]

APP = App(install=install, prepare=prepare, read=read, steps=STEPS)
