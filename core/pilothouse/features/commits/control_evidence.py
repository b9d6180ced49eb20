"""Weighs a request together with the control whose input has caused it.

The request comes first. A label never clears a request that shows nothing harmless, but it does
overrule one that only looks harmless.
"""

from urllib.parse import urlsplit

from pilothouse.features.commits import names, words
from pilothouse.features.commits.control import ControlFacts
from pilothouse.features.commits.conventions import is_harmless_by_convention
from pilothouse.features.commits.evidence import SESSION_WORDS, Evidence, of_request
from pilothouse.features.commits.names import endpoint_of, key_of, operations_of
from pilothouse.features.commits.payload import Payload, is_identifier, is_token, last_name
from pilothouse.features.commits.words import Meaning, meaning_of, word_set, words_of

_DISCLOSURE = word_set("closed open opened collapsed expanded hidden panel tab")
_VIEW_BUTTONS = word_set("preview diff search filter sort page logout signout")


def of_action(payload: Payload, control: ControlFacts, label: str, *, by_script: bool) -> Evidence:
    """Weighs a request that input to this control has caused.

    `label` is what the agent has pressed or agreed to, and empty for typing. A request that is sent
    `by_script` is no page, which might only ask for a confirmation.
    """
    evidence = of_request(payload)
    if is_harmless_by_convention(payload):
        return evidence
    if payload.is_get and not payload.graphql:
        return _of_link(payload, evidence, control, label, by_script)
    if evidence in (Evidence.HARMLESS, Evidence.GRAVE):
        return evidence
    is_consent = control.in_consent_banner and words.speaks_of_consent(
        " ".join([payload.url, *(name for name, _ in payload.body[:100]), *operations_of(payload)])
    )
    if is_consent and not words.label_is_grave(label):
        return Evidence.HARMLESS
    is_code = len(control.fields) == 1 and evidence is Evidence.LOOKS_HARMLESS  # to "confirm"
    speaks_of_more = (words.label_saves(label) and not is_code) or words.label_destroys(label)
    if signs_in(payload, control) and not speaks_of_more:
        return Evidence.HARMLESS
    if evidence is Evidence.LOOKS_HARMLESS and _only_seems_so(payload, control):
        evidence = Evidence.UNCLEAR
    if evidence is Evidence.UNCLEAR and _chooses_view(payload, control, label):
        evidence = Evidence.LOOKS_HARMLESS
    is_overruled = evidence is Evidence.LOOKS_HARMLESS and words.label_commits(label)
    return Evidence.WRITE if is_overruled else evidence


def signs_in(payload: Payload, control: ControlFacts) -> bool:
    """Says whether a request is a sign-in, by its name or by the fields that it comes from."""
    called = [endpoint_of(payload) or "", *operations_of(payload)]
    if payload.is_get or (evidence := of_request(payload)) is Evidence.GRAVE:
        return False
    if evidence is Evidence.HARMLESS:
        return any(words.meaning_of_call(name) is Meaning.SIGN_IN for name in called)
    passwords = [each for each in control.fields if each.kind == "password"]
    texts = [each for each in control.fields if each.kind == "text"]
    most_texts = 4 if words.label_signs_in(control.label) else 2
    if (
        len(passwords) > 1
        or len(texts) > most_texts
        or any(each.is_new_password for each in passwords)
    ):
        return False
    is_about_session = names.mentions(Payload("", payload.url), SESSION_WORDS) or any(
        SESSION_WORDS.intersection(words_of(name))
        for name in (*called, *(name for each in payload.graphql for name in each.names))
    )
    if evidence is Evidence.WRITE and not is_about_session:
        return False
    page = Payload("GET", control.page_url).segments
    is_sign_in_page = any(meaning_of(each) is Meaning.SIGN_IN for each in page)
    is_said = any(map(words.label_signs_in, (control.label, *control.context[:1])))
    is_current = any(each.is_current_password for each in passwords) and bool(texts)
    is_code = len(texts) == 1 and texts[0].is_private and evidence is Evidence.LOOKS_HARMLESS
    is_form = (
        (passwords and (is_about_session or is_said or is_current)) or is_sign_in_page or is_code
    )
    return bool(is_form) and any(payload.carries(each.value) for each in (*passwords, *texts))


def _only_seems_so(payload: Payload, control: ControlFacts) -> bool:
    """Says whether a name that looks harmless is no evidence here."""
    endpoint = endpoint_of(payload) or ""
    if operations_of(payload) or names.only_chooses_view(payload) or words.names_search(endpoint):
        return False
    # A form that is posted back to its own page has that page's name, whatever it does.
    if urlsplit(payload.url).path == urlsplit(control.page_url).path:
        return True
    # What was typed into a "log" or a "session" makes it a record.
    typed = [each for each in control.fields if each.kind == "text" and each.is_changed]
    is_filled_in = any(len(each.value) > 1 and payload.carries(each.value) for each in typed)
    return is_filled_in and meaning_of(endpoint) is Meaning.INCIDENTAL and "verify" not in endpoint


def _chooses_view(payload: Payload, control: ControlFacts, label: str) -> bool:
    """Says whether the control searches, sorts, pages or unfolds, and the request agrees."""
    asked = [each for each in control.fields if each.kind != "hidden"]
    # The server tells a form's buttons apart by their names. Beside "Save", "cancel" only leaves.
    name, _, value = control.submits_as.partition(" ")
    own = set(words_of(value if last_name(name) in names.OPERATION_FIELDS else name))
    leaves = own & {"cancel", "back"} and control.has_rival and not is_identifier(value)
    is_edited = any(each.kind == "text" for each in asked)
    if own & _VIEW_BUTTONS or (leaves and is_edited and len(label.split()) == 1):
        return meaning_of(name) not in (Meaning.GRAVE, Meaning.WRITE) or bool(leaves)
    if control.is_search or words.label_searches(label or control.name):
        if control.is_editable:  # its text goes on changing, so the start must do
            return any(payload.carries(each.value[:1]) for each in asked)
        sent = {name for name, _ in payload.fields}
        return any(payload.carries(f.value) if f.value else f.name in sent for f in asked)
    if len(asked) == 1 and asked[0].is_search and asked[0].value:
        return payload.carries(asked[0].value)
    said = {
        word for field in payload.fields[:100] for text in field for word in words_of(text[:40])
    }
    pages = control.is_paging and said & (names.PAGING_FIELDS | {"p", "tab", "dir", "column"})
    keys = {word for name, _ in payload.fields[:100] for word in words_of(name)}
    return bool(pages or (control.unfolds and keys & _DISCLOSURE))


def _of_link(
    payload: Payload, evidence: Evidence, control: ControlFacts, label: str, by_script: bool
) -> Evidence:
    """Weighs a GET with its control. Most links that say "Delete" act, but some only ask."""
    endpoint, tokens = endpoint_of(payload), [each for each in payload.query if is_token(each[0])]
    # Django's `…/delete/` is a page that asks, on a site whose forms have a token.
    is_djangos = endpoint in ("delete", "unpublish") and urlsplit(payload.url).path.endswith("/")
    if is_djangos and control.page_has_tokens and not tokens:
        return Evidence.HARMLESS
    label = "" if control.is_code else label
    if evidence is Evidence.LOOKS_HARMLESS:
        is_grave = meaning_of(endpoint or "") is Meaning.GRAVE
        is_said = len(label.split()) <= 3 and words.label_commits(label)
        return (
            Evidence.WRITE
            if is_said or (by_script and is_grave and "." not in payload.segments[-1])
            else evidence
        )
    if evidence is Evidence.GRAVE or by_script or _chooses_view(payload, control, label):
        return evidence
    said = {
        word for text in (*payload.segments, *operations_of(payload)) for word in words_of(text)
    }
    is_brief = len(label.split()) <= 2 or label.endswith(("?", "\N{FULLWIDTH QUESTION MARK}"))
    on_record = names.names_record(payload) and not said & {"confirm", "edit"}
    if is_brief and words.label_destroys(label) and (tokens or on_record):
        return Evidence.GRAVE
    if control.method and not control.is_link and words.label_is_grave(label):
        return Evidence.WRITE
    # A server guards what changes something. Some put a plain `token` into every address.
    guards = [v for name, v in tokens if key_of(name) != "token" and v not in control.page_url]
    reads = (Meaning.READ, Meaning.SIGN_IN)
    is_read = any(
        meaning_of(each) in reads for each in (*said, *(n for n, v in payload.query if v))
    )
    is_view = control.is_paging or words.label_searches(label) or "edit" in said
    return Evidence.UNCLEAR if guards and control.role and not (is_read or is_view) else evidence
