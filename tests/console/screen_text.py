"""Read a running console as its operator would."""

import anyio

PATIENCE = 20


def screen_text(app):
    with app._context():
        return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(app, condition):
    with anyio.move_on_after(PATIENCE):
        while not condition():
            await anyio.sleep(0.02)
        return
    raise AssertionError(f"Gave up waiting. The screen shows:\n{screen_text(app)}")


async def sees(app, *texts):
    def shown():
        screen = screen_text(app)
        return all(text in screen for text in texts)

    await until(app, shown)
