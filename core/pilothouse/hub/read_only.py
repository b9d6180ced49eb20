"""What a read-only console may order and see."""

from pilothouse.protocol import events, orders

REFUSAL = "This console is read-only."
VEILED = "A person has the helm. Observers see the page again afterwards."
# Listed, so that a new order is closed to observers until someone has thought about it.
LOOKING = (
    orders.Watch,
    orders.NextFrame,
    orders.TakeScreenshot,
    orders.CheckVideo,
    orders.Inspect,
    orders.ReviewHealing,
    orders.SearchJournal,
)


def veil(topic: events.Event) -> events.Event:
    """Titles, addresses and dialogs would tell what the person at the helm is doing."""
    if not isinstance(topic, events.Sessions):
        return topic
    hidden: dict[str, object] = {"tabs": [], "take_over": None, "unseen": VEILED}
    sessions = [each.model_copy(update=hidden) if each.helm else each for each in topic.sessions]
    return topic.model_copy(update={"sessions": sessions})
