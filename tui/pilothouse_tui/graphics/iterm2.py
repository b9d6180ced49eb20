"""Writes pictures in iTerm2's protocol: https://iterm2.com/documentation-images.html."""

import base64

from PIL import Image

from pilothouse_tui.graphics.output import InCellOutput, Piece, png_of


class Iterm2Output(InCellOutput):
    """Sends each piece as an inline PNG file."""

    def encode(self, image: Image.Image) -> str:
        return png_of(image)

    def codes_of(self, piece: Piece) -> str:
        size, (width, height) = len(base64.b64decode(piece.data)), piece.region.size
        arguments = f"inline=1;size={size};width={width};height={height};preserveAspectRatio=0"
        return f"\x1b]1337;File={arguments}:{piece.data}\x07"
