"""Writes the HTML of a QR code in each of the ways that pages make one."""

import json

import segno


def secret(tag):
    """Give 200 characters, such as a page that sets up one-time codes would put in its code."""
    return (f"otpauth://totp/{tag}?secret=" + "Jbswy3dpEhpk3pxp" * 13)[:200]


def _code(text, error="M"):
    return segno.make_qr(text, error=error)


def _rows(text):
    return [list(row) for row in _code(text).matrix_iter(1, 4)]


def image(text, width=260, error="M", **options):
    source = _code(text, error).png_data_uri(scale=4, **options)
    return f'<img src="{source}" width={width}>'


def canvas(text):
    rows = _rows(text)
    return f"""<canvas width={3 * len(rows)} height={3 * len(rows)}></canvas><script>{{
      const pen = document.currentScript.previousSibling.getContext("2d");
      {json.dumps(rows)}.forEach((row, y) => row.forEach((dark, x) => {{
        if (dark) pen.fillRect(3 * x, 3 * y, 3, 3) }})) }}</script>"""


def table(text):
    cells = ("".join("<td bgcolor=black>" if dark else "<td>" for dark in r) for r in _rows(text))
    style = "<style>td { width: 3px; height: 3px; padding: 0 }</style>"
    return f"{style}<table cellspacing=0><tr>{'<tr>'.join(cells)}</table>"


def divs(text):
    rows = _rows(text)
    cells = "".join(f"<div{' class=dark' * dark}></div>" for row in rows for dark in row)
    grid = f"display: grid; grid: repeat({len(rows)}, 2px) / repeat({len(rows)}, 2px)"
    return f'<style>.dark {{ background: black }}</style><div style="{grid}">{cells}</div>'


def with_logo(text):
    logo = "position: absolute; inset: 120px; border-radius: 12px; background: teal"
    frame = "position: relative; width: 300px; height: 300px"
    return f'<div style="{frame}">{image(text, 300, "H")}<div style="{logo}"></div></div>'


MAKES = {
    "img": image,
    "canvas": canvas,
    "svg": lambda text: _code(text).svg_inline(scale=3.5),
    "table": table,
    "divs": divs,
    "inverted": lambda text: "<body bgcolor=#111>" + image(text, dark="white", light="#111"),
    "coloured": lambda text: image(text, dark="#d9480f", light="#fff3bf"),
    "with a logo": with_logo,
    "small": lambda text: image(text, 120),
    "no quiet zone": lambda text: "<body bgcolor=#111><br>" + image(text, 200, border=0),
}
