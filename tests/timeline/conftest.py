import base64
import io

import pytest
from PIL import Image

from pilothouse.protocol import orders
from tests.harness.waiting import eventually


class Timeline:
    """One session's rows and pictures, as a console gets them."""

    def __init__(self, operator, session):
        self.operator, self.session = operator, session

    def rows(self, **query):
        order = orders.SearchJournal(session=self.session, after=0, **query)
        return self.operator.send(order).entries

    @property
    def last(self):
        return self.rows()[-1]

    def row(self, words):
        (found,) = (row for row in self.rows() if words in row.what)
        return found

    def pictured(self, words=None):
        """Waits until a row, by default the last, has a picture or says why it has none."""

        def settled():
            row = self.row(words) if words else self.last
            return row if row.picture or row.no_picture else None

        return eventually(settled)

    def picture(self, row):
        return self.operator.send(orders.GetPicture(picture=row.picture)).picture

    def colour_in_box(self, row):
        """The strongest of red, green and blue, near a corner of the marked control."""
        image = Image.open(io.BytesIO(base64.b64decode(self.picture(row).webp))).convert("RGB")
        pixel = image.getpixel((row.box[0] + 8, row.box[1] + 8))
        assert max(pixel) - min(pixel) > 100, pixel
        return ("red", "green", "blue")[pixel.index(max(pixel))]


@pytest.fixture
def timeline(operator, agent, policy):
    policy("open")
    return Timeline(operator, agent.session)
