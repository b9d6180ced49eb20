"""Judges a drag by where its item has ended, and by what else has changed for good."""

from dataclasses import dataclass
from typing import Any

from pilothouse.base.failures import REFRESH_REFS, Failure, upstream_error
from pilothouse.features.page.actions.refusals import find_refusal

_RELATIONS = {
    "before": "just before",
    "after": "just after",
    "inside": "in",
    "same list": "in the same list as",
}


@dataclass(frozen=True)
class DragResult:
    """Holds what the page shows after a drag, as watch-drag.js reports it."""

    native_began: bool  # it was the browser's own drag, and not one that a script draws
    dropped: bool  # something accepted that drag
    place: dict[str, Any] | None  # where the item is, if it is in another place in the document
    shift: dict[str, Any] | None  # how far it has moved by coordinates
    value: str | None  # a slider's new value
    is_gone: bool
    went_back: bool  # it was in another place for a while
    is_list: bool  # source and target lie in rows or columns of one kind
    target_changed: bool
    is_joined: bool  # a new line runs from the source to the target
    marked: bool  # an attribute of the source or the target has changed
    page_changed: bool
    new_texts: list[str]
    has_canvas: bool

    @property
    def has_moved(self) -> bool:
        return bool(self.place or self.shift or self.value or self.is_gone)

    @property
    def has_changed(self) -> bool:
        return self.target_changed or self.marked or self.page_changed

    def judge(self, source: str, target: str, *, sent_request: bool) -> str:
        """Returns a sentence on what the drag did. Raises if it did not do what was asked."""
        if self.value:
            return f"Its value is now {self.value}."
        if self.shift and not self.shift["miss"]:
            return "It has moved by x={} y={}.".format(*self.shift["by"])
        if self.place:
            return self._judge_place(self.place, source, target)
        if self.shift:
            x, y = self.shift["by"]
            raise _failed(
                f"{source} moved by x={x} y={y}, but ended {self.shift['miss']} px from where it "
                f"was dropped on {target}."
            )
        if self.is_gone:
            return "It is no longer shown."
        return self._judge_unmoved(source, target, sent_request)

    @staticmethod
    def _judge_place(place: dict[str, Any], source: str, target: str) -> str:
        where = f"item {place['index']} of {place['count']} in {place['parent']}"
        if place["relation"] == "wrong":
            raise _failed(f"{source} did move, but not to {target}. It is now {where}.")
        if relation := _RELATIONS.get(place["relation"]):
            return f"It is now {relation} {target}, as {where}."
        return f"The page has put it elsewhere, as {where}."

    def _judge_unmoved(self, source: str, target: str, sent_request: bool) -> str:
        refused = f"{source} was dragged, but {target} did not take the drop."
        if refusal := find_refusal(self.new_texts):
            raise _failed(f'{refused} The page says: "{refusal}"')
        if self.native_began and not self.dropped:
            raise _failed(refused + self._caveat(sent_request))
        if self.is_joined:
            return "A line now joins the two."
        if self.target_changed:
            return f"What {target} shows has changed."
        if self.went_back:
            raise _failed(f"{refused} It is back where it was.{self._caveat(sent_request)}")
        if self.has_changed or sent_request:
            sign = "has changed" if self.has_changed else "sent a request"
            return f"It is still where it was. The page {sign}, so check that this is the effect."
        if self.has_canvas:
            return "What that did cannot be read from a canvas. Take a screenshot to see."
        if self.dropped and not self.is_list:
            return "The page took the drop, but shows no change."
        if self.dropped:
            raise _failed(f"{refused} It is still where it was.")
        raise _failed(
            f"Nothing changed: {source} is where it was. It may not be draggable, it may have a "
            f"handle or need a longer --hold, or {target} may have refused it."
        )

    def _caveat(self, sent_request: bool) -> str:
        return " The page sent a request, so look before repeating it." if sent_request else ""


def _failed(message: str) -> Failure:
    return upstream_error(message, REFRESH_REFS)
