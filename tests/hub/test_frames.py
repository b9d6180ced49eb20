"""The frames that the hub sends to a console which asks for real pixels."""

import io

from PIL import Image

from pilothouse.protocol import orders
from pilothouse.protocol.live_view import Wheel
from tests.harness.waiting import eventually


def test_pixels_follow_the_size_the_menu_and_the_wheel(agent, show, operator):
    show("<body style='height:9000px'><select autofocus><option>Ash<option>Elm</select>")

    def width():
        view = operator.latest["frame"].view if "frame" in operator.latest else None
        return view and view.picture and Image.open(io.BytesIO(view.image), formats=["PNG"]).width

    def next_frame():
        operator.send(orders.NextFrame())
        return operator.latest["frame"].view

    # A new size brings a frame of a still page, though the one before was never acknowledged.
    for wanted in (640, 320):
        operator.latest.pop("frame", None)
        operator.send(orders.Watch(session=agent.session, pixels=(wanted, 720)))
        eventually(lambda: "frame" in operator.latest)
        eventually(lambda wanted=wanted: width() == wanted or not next_frame())

    operator.send(orders.TakeHelm(session=agent.session))
    operator.press(agent.session, "Enter")
    assert len(eventually(lambda: next_frame().layer.menu).options) == 2
    operator.press(agent.session, "Escape")

    # Turns that come faster than the page takes them are joined, and none is lost.
    turn = orders.Steer(session=agent.session, gesture=Wheel(x=300, y=300, dy=100))
    for _ in range(30):
        operator.post(turn)
    operator.send(turn)
    operator.send(orders.ReturnHelm(session=agent.session))
    eventually(lambda: agent.value("scrollY") == 3100)
