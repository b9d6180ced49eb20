"""Says which files a page's file input takes."""

import mimetypes


def is_accepted(accept: str, name: str, media_type: str) -> bool:
    """Says whether a file fits an input's `accept`, whose malformed entries count for nothing."""
    entries = [each.partition(";")[0].strip() for each in accept.lower().split(",")]
    wanted = {each for each in entries if each.startswith(".") or "/" in each}
    # Devices disagree about types: Windows calls a CSV file a spreadsheet.
    types = {media_type.lower(), mimetypes.guess_type(name)[0] or ""}
    fitting = {"*/*", *types, *(f"{each.partition('/')[0]}/*" for each in types)}
    endings = tuple(each for each in wanted if each.startswith("."))
    return not wanted or bool(wanted & fitting) or name.lower().endswith(endings)
