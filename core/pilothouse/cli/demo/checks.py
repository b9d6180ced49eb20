"""Checks that the demo really happened, by the shop's orders, the video and the hub's files."""

from pathlib import Path

import av

from pilothouse.base.home import Home
from pilothouse.cli.demo.shop import Shop
from pilothouse.cli.demo.story import ORDER, VIDEO, Story

_MIN_PAUSE_MS = 100  # more than rounding gives, and less than any sign-in takes


def find_problems(story: Story, shop: Shop, home: Home, password: str) -> list[str]:
    """List what went wrong in the demo.

    It expects an operator who allowed everything in the end, and asked for the orders.
    """
    if story.failures:
        return list(story.failures)
    replies = [reply for agent in story.agents for reply in agent.replies]
    stored = [file.read_bytes() for file in Path(home.state_folder).rglob("*") if file.is_file()]
    receipt = story.video_receipt
    checks = {
        "The order did not wait for its approval.": story.orders_before_approval == [],
        "The approval did not lead to exactly one order.": (
            story.orders_after_approval == shop.orders == [ORDER]
        ),
        "The forecast was not read.": "south-west" in story.forecast,
        "The script did not find the low stock.": story.low_stock == ["anchor", "mainsail"],
        "The agent did not find the order in the account.": story.account_entry == "No. 1042",
        "The video does not play.": _frames_in(story.buyer.folder / VIDEO) == receipt.get("frames"),
        "The video did not pause for the sign-in.": receipt.get("pausedMs", 0) > _MIN_PAUSE_MS,
        "An agent was told the password.": not any(password in reply for reply in replies),
        "The hub stored the password.": not any(password.encode() in file for file in stored),
    }
    return [problem for problem, holds in checks.items() if not holds]


def _frames_in(path: Path) -> int:
    try:
        with av.open(path) as video:
            return sum(1 for _ in video.decode(video=0))
    except av.FFmpegError:
        return 0
