"""Whether two names mean one control. It works on hashed words, since no name is stored."""

import hashlib
import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

SAME, REWORDED, DOUBTFUL, DIFFERENT = 1.0, 0.85, 0.35, 0.0
_MOST_NEW_WORDS = 3

# Scripts without spaces count a character as a word.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+|[+#]")
_SYNONYMS = {
    "signin": "sign in|log in|log on|login|logon",
    "signout": "sign out|log out|log off|logout",
    "signup": "sign up|register|create (?:an )?account",
    "add": "^(?:add|create)(?: a)? new|^create|^new",
    "delete": "remove",
    "edit": "modify",
    "search": "find",
    "cart": "basket|bag|trolley",
    "checkout": "check out",
    "submit order": "place (?:your |my )?order",
    "settings": "preferences",
    "phone": "telephone",
    "postcode": "zip code|zip|postal code|post code",
    "username": "user name",
    "first name": "given name",
    "last name": "surname|family name",
    "quantity": "qty",
    "choose": "select|pick",
}
_FILLERS = re.compile("a|an|the|your|my|our|this|please")
# Words that come and go without changing what a control does.
_LIGHT = re.compile(
    r"now|here|me|us|change|message|address|number|detail|setting|form|button|link|field|text"
    r"|item|full|enter|view|required|optional|\+"
)
# Words that make another control of it.
_TURNING = re.compile(
    r"not?|dont|never|cancel|undo|stop|skip|all|none|every(?:one|thing)?|later|draft|test|copy"
    r"|and|or|as|with|without|from|by|via|in|out|up|down|on|off|confirm|confirmation|repeat|again"
    r"|retype|new|old|current|first|last|next|previou|back|other|another|more|less|add|edit|delete"
    r"|reset|clear|discard|trash|spam|archive|forgot|permanently|forever|schedule|pay|buy|.*\d.*"
)


def plain_words(text: str) -> list[str]:
    """Less letter case, accents, punctuation and a count in brackets. A lone symbol is a word."""
    text = unicodedata.normalize("NFKD", text[:500]).casefold()
    text = re.sub(r"[\u0300-\u036f]|\(\d+\)|(?<=[a-z])['’-](?=[a-z])", "", text)
    return _WORD.findall(text.replace("&", " and ")) or text.split()


def spelling(text: str) -> str:
    return " ".join(plain_words(text))


def _gist(text: str) -> list[str]:
    text = spelling(text).removeprefix("+ ")  # an icon
    for meaning, others in _SYNONYMS.items():
        text = re.sub(rf"\b(?:{others})\b", meaning, text)
    words = [word for word in text.split() if not _FILLERS.fullmatch(word)] or text.split()
    return [re.sub(r"(?<=\w\w[^s])s$", "", word) for word in words]


@dataclass(frozen=True)
class Hasher:
    salt: str

    def __call__(self, text: str) -> str:
        content = text.encode(errors="replace")
        return hashlib.blake2b(content, digest_size=8, key=self.salt.encode()).hexdigest()

    def phrase(self, text: str) -> str:
        return self(spelling(text))

    def gist(self, name: str) -> list[str]:
        """Each hash begins with a mark of how much its word matters."""
        return [
            ("!" if _TURNING.fullmatch(word) else "~" if _LIGHT.fullmatch(word) else "=")
            + self(word)
            for word in _gist(name)
        ]

    def vocabulary(self, texts: Iterable[str]) -> set[str]:
        return {word for text in texts for word in self.gist(text)}


def likeness(
    was: list[str], now: list[str], topic_was: Collection[str], topic_now: Collection[str]
) -> float:
    """Of two gists. A word that moves between a name and its row or heading changes nothing."""
    dropped, added = [w for w in was if w not in now], [w for w in now if w not in was]
    shared = [word for word in was if word in now]
    if not was or not now:
        return DOUBTFUL if was == now else DIFFERENT
    if not shared or shared != [word for word in now if word in was]:
        return DIFFERENT
    if dropped and added:
        return DOUBTFUL if all(word[0] == "~" for word in dropped + added) else DIFFERENT
    topic = topic_was if added else topic_now
    weighty = [w for w in dropped + added if w[0] == "!" or (w[0] == "=" and w not in topic)]
    if len(weighty) > _MOST_NEW_WORDS or any(word[0] == "!" for word in weighty):
        return DIFFERENT
    return DOUBTFUL if weighty else REWORDED
