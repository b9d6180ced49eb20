"""Reads a page's own hints on where its elements were written.

A page can report anything, so every hint is validated.
"""

from contextlib import suppress
from typing import Annotated, Any

from playwright.async_api import ElementHandle
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from pilothouse.browser import isolated_world
from pilothouse.browser.scripts import script
from pilothouse.features.sources.candidates import Findings, SourceCandidate

AS_SERVED = "A place with a URL is in the script as it was served; source maps are not applied."
_NO_PLACES = (
    "React has no source locations here. They need a development build whose JSX was compiled "
    "for development."
)
_HINTS = script("features/sources/js/hints.js")

# A longer text is left out whole, since a cut could split a secret.
_ShortText = Annotated[str, Field(max_length=1000)]
_Position = Annotated[
    int | None, BeforeValidator(lambda n: n if type(n) is int and 0 < n < 10**9 else None)
]


class SourceLocation(BaseModel):
    """Holds a position in a source file or, if `served`, in a script as it was served."""

    file: _ShortText
    line: _Position = None
    column: _Position = None
    served: bool = False


class PageHint(BaseModel):
    """Holds what the page reports of one element or component."""

    name: _ShortText
    direct: bool  # it is what was asked about, and not something around that
    place: SourceLocation | None = None
    owner: _ShortText | None = None
    is_component: bool = Field(False, alias="isComponent")


def parse_hints(reported: Any) -> list[PageHint]:
    """Returns the valid hints in what a page reported, and drops the rest."""
    hints = []
    for each in reported if isinstance(reported, list) else []:
        with suppress(ValidationError):
            hints.append(PageHint.model_validate(each))
    return hints


def from_react(hints: list[PageHint]) -> Findings:
    """Turns React's hints into candidates, each with its confidence."""
    findings = Findings()
    for each in hints:
        if place := each.place:
            subject = f"<{each.name}>" if each.direct else f"the enclosing <{each.name}>"
            within = f", in {each.owner}" if each.owner else ""
            evidence = (f"{subject} is written here{within}",)
            sure = each.direct and not place.served
            findings.candidates.append(
                SourceCandidate(
                    "react-inspect",
                    place.file,
                    place.line,
                    place.column,
                    "high" if sure else "medium" if each.direct or not place.served else "low",
                    evidence,
                )
            )
            if place.served:
                findings.limitations.append(AS_SERVED)
    if hints and not findings.candidates:
        findings.limitations.append(_NO_PLACES)
    return findings


async def from_attributes(element: ElementHandle) -> Findings:
    """Finds a candidate in the `data-source-*` attributes at or above an element."""
    for hint in parse_hints([await isolated_world.evaluate(element, _HINTS)]):
        if place := hint.place:
            holder = "the element" if hint.direct else f"an enclosing <{hint.name}>"
            evidence = (f"data-source-file of {holder}",)
            found = SourceCandidate(
                "dom-attribute",
                place.file,
                place.line,
                place.column,
                "medium" if hint.direct else "low",
                evidence,
            )
            return Findings([found])
    return Findings()
