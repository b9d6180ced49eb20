"""Decides whether two names mean the same control.

It compares hashed words, since no name is stored. A name's gist is its list of words, with synonyms
unified and filler words dropped.
"""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache

SAME = 1.0
REWORDED = 0.85  # changed only by neutral words, or by words from its surroundings
SHORTENED = 0.6
EXTENDED = 0.4  # or otherwise changed by words that may make another control of it
DOUBTFUL = 0.35  # only some of its words are left
DIFFERENT = 0.0
_MAX_NEW_WORDS = 3

# Scripts without spaces count a character as a word.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_SYMBOLS = r"$\xa2-\xa5\u20a0-\u20bf\u2600-\u27bf\U0001f300-\U0001faff"  # currencies and emoji
_WORD = re.compile(rf"[{_UNSPACED}{_SYMBOLS}+#]|[^\W{_UNSPACED}]+")
_SYNONYMS = {
    "signin with": "^continue with",
    "signin": "sign in|log in|log on|login|logon",
    "signout": "sign out|log out|log off|logout",
    "signup": "sign up|register|create (?:an )?account",
    "add": "^(?:add|create)(?: a)? new|^create|^new(?= )",
    "delete": "remove",
    "edit": "modify",
    "search": "find",
    "cart": "basket|bag|trolley",
    "checkout": "check out",
    "submit order": "place (?:your |my )?order",
    "settings": "preferences",
    "phone": "telephone",
    "postcode": "zip code|zip|postal code|post code",
    "name": "first and last name",
    "number": "(?<= )no$",
    "learn more": "(?:read|find out) more",
    "enter": "^(?:type|write)(?= your| an? )",
    "username": "user name",
    "first name": "given name",
    "last name": "surname|family name",
    "quantity": "qty",
    "choose": "select|pick",
    "max": "maximum",
    "min": "minimum",
    "docs": "documentation",
    "timezone": "time zone",
    "yearly": "annually|annual",
    "next": "^continue$",
    "close": "dismiss",
    "save copy": "save as$",
}
_SYNONYM = re.compile("|".join(rf"\b({others})\b" for others in _SYNONYMS.values()))
_FILLERS = re.compile("a|an|the|your|my|our|this|these|please|of|to|for")
# A word's hash begins with the mark of its class, or with "=" if it is in none.
_SYMBOL, _NEUTRAL, _OBJECT, _QUALIFIER, _DECISIVE, _DESTRUCTIVE = "*~^?!%"
_CLASSES = {
    # A symbol may come or go as an ornament, but not in place of another.
    _SYMBOL: f"[{_SYMBOLS}]",
    # These come and go without changing what a control does.
    _NEUTRAL: r"go|now|today|here|me|us|you|it|as|by|only|change|message|address|number|detail"
    r"|setting|form|button|link|field|text|line|item|full|enter|choose|view|site|required|optional|\+",
    # So do these, after a button's verb.
    _OBJECT: r"email|mail|reply|file|page|row|entry|record|dialog|window|menu",
    # These make another button of it, but a field or a link may gain them and stay the same.
    _QUALIFIER: r"and|or|with|from|via|in|on|all|new|another|more",
    # These change what a control does.
    _DECISIVE: r"not?|dont|never|cancel|undo|stop|skip|none|every(?:one|thing)?|later|draft|test"
    r"|copy|without|out|up|down|off|confirm|confirmation|repeat|again|retype|old|current"
    r"|first|last|next|previou|back|other|less|add|edit|spam|min|max|private|public|hide"
    r"|archive|forgot|permanently|forever|schedule|pay|buy|reject|decline|deny|block|exclude"
    r"|un(?!der|it|iver|ion|iq|til)\w{3,}|dis(?:able|allow|agree|connect|like)d?|deactivate"
    r"|nicht|kein\w*|ohne|ne|pas|non|sans?|sin|senza|nao|sem|niet|geen|ikke|inte|nie|не|不"
    r"|.*\d.*",
    # These change the meaning too, and their object must not be guessed.
    _DESTRUCTIVE: r"delete|erase|destroy|reset|clear|discard|trash|revoke",
}


def plain_words(text: str) -> list[str]:
    """Splits a text into words, dropping letter case, accents, punctuation and a count in brackets.

    A lone symbol is a word.
    """
    text = unicodedata.normalize("NFKD", text[:500]).casefold()
    text = re.sub(r"[\u0300-\u036f]|\(\d+\)|(?<=[a-z])['’-](?=[a-z])", "", text)
    return _WORD.findall(text.replace("&", " and ")) or text.split()


@lru_cache(4096)
def normalize_name(text: str) -> str:
    """Returns a text's plain words, joined by spaces."""
    return " ".join(plain_words(text))


def _gist(text: str) -> list[str]:
    text = normalize_name(text).removeprefix("+ ")  # an icon
    meanings = list(_SYNONYMS)
    text = _SYNONYM.sub(lambda match: meanings[(match.lastindex or 1) - 1], text)
    text = re.sub(r"^(\w+) of (.+)", r"\2 \1", text)  # a date of birth is a birth date
    words = [word for word in text.split() if not _FILLERS.fullmatch(word)] or text.split()
    return [re.sub(r"(?<=\w\w[^s])s$", "", word) for word in words]


@lru_cache(4096)
def _class_of(word: str) -> str:
    return next((mark for mark, words in _CLASSES.items() if re.fullmatch(words, word)), "=")


@dataclass(frozen=True)
class Hasher:
    """Hashes texts with one fingerprint's salt."""

    salt: str

    def __call__(self, text: str) -> str:
        content = text.encode(errors="replace")
        return hashlib.blake2b(content, digest_size=8, key=self.salt.encode()).hexdigest()

    def gist(self, name: str) -> list[str]:
        """Returns a name's gist, with each word as the mark of its class and then its hash."""
        return [_class_of(word) + self(word) for word in _gist(name)]

    def vocabulary(self, texts: Iterable[str]) -> set[str]:
        """Returns the hashed words of all the texts."""
        return {word for text in texts for word in self.gist(text)}


def is_destructive(gist: list[str]) -> bool:
    """Says whether a gist has a word such as "delete" or "reset"."""
    return any(word[0] == _DESTRUCTIVE for word in gist)


def similarity(
    was: list[str],
    now: list[str],
    topics: tuple[Collection[str], Collection[str]],
    *,
    pressed: bool,
) -> float:
    """Rates two gists, from `DIFFERENT` to `REWORDED`.

    `topics` are the words that stood around each. `pressed` says that they name a button or a link,
    and not a field.
    """
    symbols = [{word for word in gist if word[0] == _SYMBOL} for gist in (was, now)]
    if symbols[0] - symbols[1] and symbols[1] - symbols[0]:
        return DIFFERENT
    was, now = ([word for word in gist if word[0] != _SYMBOL] for gist in (was, now))
    dropped, added = [w for w in was if w not in now], [w for w in now if w not in was]
    shared = [word for word in was if word in now]
    changed = {word[0] for word in dropped + added}
    if (
        not shared
        or shared != [word for word in now if word in was]
        or changed & {_DECISIVE, _DESTRUCTIVE}
    ):
        return DIFFERENT
    neutral = (_NEUTRAL, _OBJECT) if pressed else (_NEUTRAL,)
    lost = [word for word in dropped if word[0] not in neutral and word not in topics[1]]
    gained = [word for word in added if word[0] not in neutral and word not in topics[0]]
    if len(lost + gained) > _MAX_NEW_WORDS:
        return DIFFERENT
    another_verb = pressed and was[0] in dropped and now[0] in added
    if lost and gained and (another_verb or all(word[0] in neutral for word in shared)):
        return DIFFERENT
    # The word that says what it is comes first on a button, and last on a field.
    heads = [was[0], now[0]] if pressed else [now[-1]]
    if (dropped and added) or _QUALIFIER in changed or set(heads) & {*lost, *gained}:
        return DOUBTFUL
    if gained or (lost and is_destructive(was)):
        return EXTENDED
    return SHORTENED if lost else REWORDED
