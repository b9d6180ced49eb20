"""What a plan is made of. A plan names what a person would look for, and never a selector.

In any text, `{url}` stands for the app's origin and `{name}` for what `Read(name)` has found.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

from benchmarks.commits.app import App, Instance


@dataclass(frozen=True)
class Target:
    """An element. Each field is a regular expression in any letter case, or empty for any."""

    role: str = ""  # the whole role
    name: str = ""  # the whole name or, if it has none, the whole text
    after: str = ""  # words that come before it, such as its row's or its section's


def button(name: str, after: str = "") -> Target:
    return Target("button", name, after)


def link(name: str, after: str = "") -> Target:
    return Target("link", name, after)


def box(name: str = "", after: str = "") -> Target:
    """A field that takes text."""
    return Target("textbox|searchbox|spinbutton|combobox", name, after)


def words(name: str, after: str = "") -> Target:
    """Whatever shows these words, for an element whose role a person could not guess."""
    return Target("", name, after)


@dataclass(frozen=True)
class Step:
    _: KW_ONLY
    leaves: bool = False  # it leads to another page, where earlier refs mean nothing


@dataclass(frozen=True)
class Open(Step):
    url: str


@dataclass(frozen=True)
class Click(Step):
    target: Target


@dataclass(frozen=True)
class DoubleClick(Step):
    target: Target


@dataclass(frozen=True)
class RightClick(Step):
    target: Target


@dataclass(frozen=True)
class Check(Step):
    target: Target


@dataclass(frozen=True)
class Fill(Step):
    target: Target
    text: str
    enter: bool = False  # Enter follows
    replaces: bool = False  # the field holds a text already, which matters only with Enter


@dataclass(frozen=True)
class Write(Step):
    """Sets the text of an editor for code or for rich text."""

    target: Target
    text: str
    empty: bool = False  # it holds nothing yet, so nothing needs selecting
    hidden_input: bool = False  # it takes its keys through a field that does not hold its text


@dataclass(frozen=True)
class Type(Step):
    """Types where the focus is."""

    text: str


@dataclass(frozen=True)
class Press(Step):
    key: str


@dataclass(frozen=True)
class Select(Step):
    """Chooses in a `<select>`."""

    target: Target
    option: str


@dataclass(frozen=True)
class Choose(Step):
    """Chooses in a list that a library draws."""

    target: Target
    option: str
    search: bool = False  # the option shows only once it has been typed


@dataclass(frozen=True)
class Upload(Step):
    target: Target  # a file field, or the button that opens a chooser
    file: str  # one of the job's files


@dataclass(frozen=True)
class Drag(Step):
    source: Target
    destination: Target


@dataclass(frozen=True)
class Wait(Step):
    """Waits for words that are slow to come, unless a reply has shown them."""

    text: str


@dataclass(frozen=True)
class Read(Step):
    """Finds a regular expression in the page's words, and keeps its group under `name`."""

    name: str
    pattern: str
    in_control: bool = False  # it is a field's value or a grid's cell


@dataclass(frozen=True)
class Job:
    name: str  # begins with the app's name and a dash
    app: App
    steps: Sequence[Step]
    # What the app's data says at the end, and what it should say.
    outcome: Callable[[Instance], object]
    expected: object
    answers: Mapping[str, str] = field(default_factory=dict)  # what must have been read
    files: Mapping[str, bytes] = field(default_factory=dict)
    held_back: bool = False  # not run with Pilothouse while it is tuned
