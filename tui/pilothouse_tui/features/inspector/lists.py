"""The inspector's lists: console messages, network requests and artifacts."""

from textual.content import Content

from pilothouse.protocol.state import ArtifactLine, ConsoleLine, NetworkLine
from pilothouse_tui.shell.status_text import (
    FAINT,
    MUTED,
    byte_size,
    clock,
    column,
    one_line,
    spread,
)
from pilothouse_tui.widgets.row_list import RowList

_LEVEL_STYLES = {"error": "$text-error", "warning": "$text-warning"}


class MessageList(RowList[ConsoleLine]):
    FOLLOWS_TAIL = True

    def draw(self, item: ConsoleLine, width: int) -> list[Content]:
        level = column(item.level, 9, _LEVEL_STYLES.get(item.level, MUTED))
        return [Content.assemble((f"{clock(item.at)} ", FAINT), level, one_line(item.text))]


class NetworkList(RowList[NetworkLine]):
    FOLLOWS_TAIL = True

    def draw(self, item: NetworkLine, width: int) -> list[Content]:
        failed = item.failure or (item.status or 0) >= 400
        status = str(item.status or ("failed" if failed else "…"))
        left = Content.assemble(
            (f"{clock(item.at)} ", FAINT),
            column(status, 7, "$text-error" if failed else "$text-success"),
            column(item.method, 8, MUTED),
            one_line(item.url),
        )
        return [spread(left, Content.styled(one_line(item.resource_type), FAINT), width)]


class ArtifactList(RowList[ArtifactLine]):
    FOLLOWS_TAIL = True

    def draw(self, item: ArtifactLine, width: int) -> list[Content]:
        folder, _, name = item.path.rpartition("/")
        left = Content.assemble(
            (f"{clock(item.at)} ", FAINT),
            column(item.kind, 12, MUTED),
            one_line(name),
            (f"  {one_line(folder)}", FAINT),
        )
        if item.size is None:
            return [spread(left, Content.styled("✕ gone", "$text-error"), width)]
        return [spread(left, Content.styled(byte_size(item.size), MUTED), width)]
