"""Reads the pictures that commands save."""

from PIL import Image

RED, WHITE = (255, 0, 0), (255, 255, 255)
TALL = """<body style="margin:0;height:2000px">
<div id=box style="position:absolute;top:1500px;width:100px;height:50px;background:red"></div>"""


def picture(result, key="path"):
    with Image.open(result.data[key]) as image:
        image.load()
        return image
