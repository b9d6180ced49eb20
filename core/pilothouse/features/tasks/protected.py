"""Protected values: secrets that the model types by name, as `{{name}}`."""

import re
from collections.abc import Mapping

from pilothouse.base.json_input import parse_json
from pilothouse.redaction import PrivateValues, Redactor
from pilothouse.redaction.session_secrets import LONGEST_VALUE
from pilothouse.redaction.spans import Regions
from pilothouse.redaction.typed import SHORTEST_TOKEN

MOST_VALUES = 32
_NAME = r"[A-Za-z][\w-]{0,63}"
PLACEHOLDER = re.compile(rf"\{{\{{\s*({_NAME})\s*\}}\}}")


def read_protected(text: str) -> dict[str, str]:
    """Raises a `ValueError` that quotes nothing, since a value may stand where a name should."""
    try:
        values = parse_json(text)
    except ValueError:
        values = None
    if not isinstance(values, dict) or not all(isinstance(v, str) for v in values.values()):
        raise ValueError('expected a JSON object of strings, like {"name": "value"}')
    if len(values) > MOST_VALUES or sum(map(len, values.values())) > LONGEST_VALUE:
        raise ValueError(f"keep to {MOST_VALUES} values, and {LONGEST_VALUE} characters in all")
    for name, value in values.items():
        if not re.fullmatch(_NAME, name):
            raise ValueError("a name is a letter and then up to 63 letters, digits, '-' and '_'")
        if len(value.strip()) < SHORTEST_TOKEN:
            raise ValueError(f"a value of under {SHORTEST_TOKEN} characters cannot be masked")
        if not value.isprintable():
            raise ValueError("a value is one line of printable text")
    return values


def placeholder(name: str) -> str:
    return "{{" + name + "}}"


def masking(*secrets: str) -> Redactor:
    private = PrivateValues()
    for secret in secrets:
        private.protect(secret)
    return Redactor(private)


def by_name(text: str, values: Mapping[str, str]) -> str:
    """The text with a placeholder wherever it gives a value away."""
    private = PrivateValues()
    names = {private.protect(value): name for name, value in values.items()}
    found = sorted(
        (span.start, -span.end, name)
        for secret, name in names.items()
        for span in secret.spans(text, from_page=True, drafts=False)
    )
    spared = Regions(match for match in PLACEHOLDER.finditer(text) if match[1] in values)
    parts, done = [], 0
    for start, negated_end, name in found:
        if -negated_end > done and not spared.cover(start, -negated_end):
            parts += [text[done:start], placeholder(name)]
            done = -negated_end
    return "".join([*parts, text[done:]])
