"""Knows what the words of a request's name, and of a control's label, say about an effect.

Programs are mostly written with English names, whatever language their pages show. A name that is
not known here counts as unclear, and is asked about.
"""

import re
import unicodedata
from enum import Enum, auto

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+fa|\d+")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Meaning(Enum):
    """Says what a path's segment, or an operation, is named for."""

    GRAVE = auto()  # deleting, paying, sending or changing access
    WRITE = auto()
    READ = auto()
    SIGN_IN = auto()
    TELEMETRY = auto()
    INCIDENTAL = auto()  # a session, a log or a window's layout, though it might be a record


_GRAVE = word_set(
    "delete del remove rm destroy erase purge drop wipe trash unlink discard pay charge purchase "
    "buy checkout refund transfer withdraw donate send publish unpublish deploy invite grant "
    "revoke ban deactivate unsubscribe terminate loeschen loschen supprimer eliminar borrar"
)
# These act at once. Links with other verbs, such as "add" and "edit", lead to a form.
_ACTING = _GRAVE | word_set(
    "approve unapprove reject accept decline cancel archive unarchive restore untrash toggle "
    "enable disable activate suspend block unblock lock unlock mark flag star unstar like unlike "
    "upvote downvote vote follow unfollow subscribe pin unpin reset clear empty complete resolve "
    "reopen promote demote duplicate merge restart reboot shutdown kill spam addtocart"
)
_WRITE = _ACTING | word_set(
    "save create add insert append update edit modify change set put patch write store upsert post "
    "submit commit apply rename move copy clone upload import assign unassign attach share reply "
    "register signup book reserve place confirm authorize close reorder replace execute exec run "
    "start stop pause resume schedule mutate mutation new join leave stdin autosave generate "
    "regenerate rotate speichern enregistrer"
)
_SEARCH = word_set(
    "search msearch query queries suggest suggestion suggestions autocomplete typeahead lookup "
    "suche suchen recherche rechercher buscar busqueda cerca ricerca pesquisa zoeken szukaj"
)
_READ = _SEARCH | word_set(
    "get read list find fetch load retrieve show view describe count filter sort paginate browse "
    "select preview render validate check exists has is can stats info details results rows "
    "onchange completion inspect export download calculate estimate translate poll listen ids "
    "children tree navigation history summary statistics aggregate facets diff compare explain "
    "markdown markup version available availability"
)
_READ_PREFIXES = ("get", "search", "fetch")  # of a name in one word, such as "getitems"
_SIGN_IN = word_set("login logon signin logout signout authenticate saml acs otp totp 2fa mfa")
# With a verb such as "send" or "update", these are still no change.
_REPORTS = word_set(
    "analytics telemetry heartbeat keepalive ping pong vitals pageview impression impressions "
    "presence typing viewstate uistate"
)
_TELEMETRY = _REPORTS | word_set(
    "collect rum beat metrics track tracking matomo piwik envelope csp"
)
_INCIDENTAL = word_set(
    "session sessions token refresh auth oauth sso callback verify challenge captcha recaptcha "
    "log logs logging traces activity seen visit hit hello init connect cursor awareness focus "
    "bus longpoll longpolling ui collapse collapsed expand expanded sidebar recent recents "
    "negotiate"
)
_JOINED = {
    ("sign", "in"): "signin",
    ("log", "in"): "login",
    ("log", "on"): "logon",
    ("sign", "out"): "signout",
    ("log", "out"): "logout",
    ("sign", "up"): "signup",
    ("check", "out"): "checkout",
    ("check", "in"): "register",
    ("on", "change"): "onchange",
    ("keep", "alive"): "keepalive",
    ("page", "view"): "pageview",
    ("view", "state"): "viewstate",
    ("tree", "state"): "viewstate",
    ("auto", "complete"): "autocomplete",
    ("auto", "save"): "autosave",
    ("complete", "request"): "completion",
}
DRAFT = word_set("draft drafts autosave entwurf brouillon borrador")
_CONSENT = re.compile(r"consent|cookie|gdpr|ccpa|privacy|\bcmp|onetrust|datenschutz|rgpd")


def words_of(name: str) -> list[str]:
    """Splits a name such as `saveDraft` or `log_in` into lower-case words."""
    words: list[str] = []
    for word in map(str.lower, _WORD.findall(name[:200])):
        if words and (joined := _JOINED.get((words[-1], word))):
            words[-1] = joined
        else:
            words.append(word)
    return words


def meaning_of(name: str) -> Meaning | None:
    """Says what a name is for, or returns None if its words do not tell."""
    if not (words := words_of(name)):
        return None
    first, known = words[0], set(words)
    is_grave = known & _GRAVE or first.startswith(("delete", "remove", "sendm"))
    writes = is_grave or known & _WRITE
    # The nouns after "get" may look like verbs, as in "getPost", unless the name joins two verbs.
    joins = known & {"and", "or", "replace"} or words[-1] in ("delete", "remove", "save")
    if (first in _READ or first.startswith(_READ_PREFIXES)) and not (writes and joins):
        return Meaning.READ
    if (
        (words[-1] in _READ or re.fullmatch(r"\w?search", words[-1]))
        and first not in _WRITE
        and not known & {"mark", "as"}
    ):
        return Meaning.READ
    if known & _REPORTS and known & _WRITE <= {"send", "update", "set", "save", "post"}:
        return Meaning.TELEMETRY
    if writes:
        return Meaning.GRAVE if is_grave else Meaning.WRITE
    if "by" in words[1:-1]:  # such as "UserByName"
        return Meaning.INCIDENTAL
    if known & _SIGN_IN:
        return Meaning.SIGN_IN
    if known & _TELEMETRY:
        return Meaning.TELEMETRY if len(words) == 1 or "event" in known else Meaning.INCIDENTAL
    return Meaning.INCIDENTAL if known & _INCIDENTAL else None


def meaning_of_call(name: str) -> Meaning | None:
    """Reads a name such as `sale.order.search`, whose verb is in its last part."""
    if "," in name:  # a batch, whose worst part counts
        meanings = [meaning_of_call(each) for each in name.split(",")]
        by_rank = (Meaning.GRAVE, Meaning.WRITE, None)
        return next((each for each in by_rank if each in meanings), meanings[0])
    *owners, verb = re.split(r"[./:]+", name.strip("./:"))
    if verb in ("set", "update") and owners and _REPORTS.intersection(words_of(owners[-1])):
        return Meaning.TELEMETRY
    return meaning_of(verb)


def acts_at_once(name: str) -> bool:
    """Says whether a name in a link is a verb that acts, and not one that leads to a form."""
    words = words_of(name)
    is_verb = bool(words and {words[0], words[-1]} & _ACTING) or name.startswith("delete")
    return is_verb and len(words) <= 3 and meaning_of(name) is not Meaning.READ


def speaks_of_consent(text: str) -> bool:
    return bool(_CONSENT.search(text.lower()))


def names_search(name: str) -> bool:
    return not _SEARCH.isdisjoint(words_of(name))


def _stems(spaced: str, unspaced: str) -> re.Pattern[str]:
    """Matches the start of a word, or for scripts without spaces any part of a text."""
    return re.compile(rf"\b(?:{'|'.join(spaced.split())})|{'|'.join(unspaced.split())}")


# Labels are compared in lower case and without accents.
_DESTROYS = _stems(
    r"delete\b remove\b erase\b destroy\b revoke\b unsubscribe\b losch entfern supprim effacer "
    r"elimin borrar exclui apagar remover rimuov cancella\b verwijder usun\b sil\b radera удал",
    "削除 删除 刪除 移除 삭제",
)
_SPENDS = _stems(
    r"pay\b buy\b purchase\b order\Wnow place\W(\w+\W)?order donate\b transfer\b refund\b send\b "
    r"publish\b post\b deploy\b invite\b grant\b authorize\b (be)?zahlen\b kaufen bestellen "
    r"\w*senden abschicken veroffentlichen uberweisen payer acheter commander envoyer publier "
    r"pagar comprar enviar publicar paga\b acquista invia\b pubblica betalen kopen verzend "
    r"verstuur zaplac kup\b wyslij opublikuj gonder satin betala skicka оплат купить отправ "
    r"опублик",
    "支払 購入 注文する 送信 公開 投稿 支付 付款 购买 購買 下单 发送 發送 发布 發佈 "
    "결제 구매 보내기 전송 게시",
)
_SAVES = _stems(
    r"save\b create\b confirm\b approve\b accept\b reject\b book\b subscribe\b register\b sign\Wup "
    r"rename\b archive\b upload\b import\b assign\b share\b speichern sichern erstellen anlegen "
    r"bestatigen enregistrer sauvegarder creer confirmer valider guardar crear confirmar salva "
    r"criar crea\b conferma opslaan aanmaken zapisz utworz kaydet spara сохран создать подтверд",
    "保存 作成 登録 確定 创建 建立 儲存 确认 저장 등록 만들기",
)
_CHANGES = _stems(
    r"add\b update\b set\b change\b hinzufug andern modifier\b "
    r"aktualisier ajouter anadir agregar aggiungi adicionar добав",
    "追加 更新 添加 추가",
)
_SEARCHES = _stems(
    r"search find\b filter look\W?up sort such recherch chercher filtr trier busca pesquis cerca "
    r"ricerca ordenar zoek szukaj ara\b sok\b поиск найти искать фильтр",
    "検索 絞り込 並べ替 搜索 搜尋 查找 查询 筛选 검색",
)
_SIGNS_IN = _stems(
    r"(log|sign)\W?(in|on)\b anmelden einloggen connexion connecter iniciar\Wsesion entrar accedi "
    r"acceder inloggen aanmelden zaloguj giris logga\Win войти вход",
    "ログイン サインイン 登录 登入 로그인",
)


def _plain(label: str) -> str:
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", label.casefold()))
    return unicodedata.normalize("NFC", bare.replace("ł", "l")).strip()


def label_destroys(label: str) -> bool:
    return bool(_DESTROYS.search(_plain(label)))


def label_is_grave(label: str) -> bool:
    """Says whether a label speaks of deleting, paying, sending, publishing or giving access."""
    return label_destroys(label) or bool(_SPENDS.search(_plain(label)))


def label_saves(label: str) -> bool:
    return bool(_SAVES.search(_plain(label)))


def label_commits(label: str) -> bool:
    """Says whether a label speaks of any change. Adding or removing a filter is none."""
    plain = _plain(label)
    if _SEARCHES.search(plain):
        return bool(_SAVES.search(plain) or plain.startswith("delete"))
    return label_is_grave(label) or bool(_SAVES.search(plain) or _CHANGES.search(plain))


def label_signs_in(label: str) -> bool:
    return bool(_SIGNS_IN.search(_plain(label)))


def label_searches(label: str) -> bool:
    return bool(_SEARCHES.search(_plain(label))) and not label_commits(label)
