"""What a page says of where its elements were written. It can say anything, so this checks."""

from contextlib import suppress
from typing import Annotated, Any

from playwright.async_api import ElementHandle
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from pilothouse.browser.scripts import script
from pilothouse.features.sources.candidates import Findings, SourceCandidate

AS_SERVED = "A place with a URL is in the script as it was served; source maps are not applied."
_NO_PLACES = (
    "React has no source locations here. They need a development build whose JSX was compiled "
    "for development."
)
_HINTS = script("features/sources/js/hints.js")

# A longer text is left out whole, since a cut could split a secret.
Words = Annotated[str, Field(max_length=1000)]
Position = Annotated[
    int | None, BeforeValidator(lambda n: n if type(n) is int and 0 < n < 10**9 else None)
]


class SourceLocation(BaseModel):
    file: Words
    line: Position = None
    column: Position = None
    served: bool = False


class PageHint(BaseModel):
    name: Words
    direct: bool  # it is what was asked about, and not something around that
    place: SourceLocation | None = None
    owner: Words | None = None
    is_component: bool = Field(False, alias="isComponent")


def sightings_in(said: Any) -> list[PageHint]:
    sightings = []
    for each in said if isinstance(said, list) else []:
        with suppress(ValidationError):
            sightings.append(PageHint.model_validate(each))
    return sightings


def from_react(sightings: list[PageHint]) -> Findings:
    findings = Findings()
    for each in sightings:
        if place := each.place:
            subject = f"<{each.name}>" if each.direct else f"the enclosing <{each.name}>"
            evidence = (f"{subject} is written here" + f", in {each.owner}" * bool(each.owner),)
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
            findings.limitations += [AS_SERVED] * place.served
    findings.limitations += [_NO_PLACES] * bool(sightings and not findings.candidates)
    return findings


async def from_attributes(element: ElementHandle) -> Findings:
    for hint in sightings_in([await element.evaluate(_HINTS)]):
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
