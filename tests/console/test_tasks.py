"""Tasks, from the console."""

from textual import events

from tests.harness.model import Model, browser, finish


async def test_the_operator_starts_pauses_and_cancels_tasks(sit_down, other_site):
    desk, model = await sit_down((80, 24)), Model(other_site)
    await desk.press("T", "s")
    desk.burst(*"Buy [b]rope", "enter")
    await desk.sees("✕ Tasks need a model")
    desk.hub.configure(model.config())
    desk.app.post_message(events.Paste("\nand tar"))
    await desk.sees("and tar")
    await desk.press("enter")
    await desk.sees("▶ running    Buy [b]rope↵ and tar", "operator in errand-", "p Pause")
    task = desk.app.hub.tasks[-1]
    await desk.until(lambda: model.requests)
    (await desk.start("task", "cancel", task.id, agent="console")).failed("validation-error")

    await desk.press("p")
    await desk.sees("‖ pausing", "p Resume")
    model.will(browser("ask", "How long?", "--choice", "10 m"), finish("Bought \x1b[2J[red]it"))
    await desk.sees("‖ paused")
    await desk.press("p", "escape")
    await desk.sees("◆ TASK 1/30", "How long?", "q Quit")
    await desk.decide("1")
    await desk.sees("Your task is completed", "Bought [2J[red]it", "↳ ✓ ask")
    assert model.results == ["10 m\n[The operator answered.]"]
    desk.app.clear_notifications()

    await desk.open("<p>Quay")
    starting = desk.start("task", "start", "Look around")
    await desk.sees("Let a model drive this session", "page content goes to")
    await desk.decide("y")
    id = (await starting).ok().data["taskId"]
    await desk.until(lambda: desk.app.hub.task_in("main"))
    await desk.press("T", "home")
    await desk.sees(f"{desk.crew.name} in main", "x Cancel")
    await desk.press("x", "enter")
    await desk.sees("■ canceled   Look around", "The operator canceled it.")
    assert (await desk.call("task", "get", id)).data["status"] == "canceled"
    model.will("For the request that still waits.")

    def deeds():
        return [e.summary.split()[0] for e in desk.app.hub.feed.values() if e.kind == "control"]

    await desk.until(lambda: deeds() == ["Started", "Paused", "Resumed", "Canceled"])
