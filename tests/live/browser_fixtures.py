"""A browser and a loopback site, for tests of the live view."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import anyio
import pytest
from playwright.async_api import async_playwright

from pilothouse.browser.launch.executable import find_browser
from pilothouse.browser.locators import register_engine


@pytest.fixture(scope="module")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="module")
async def chromium(anyio_backend):
    async with async_playwright() as playwright:
        await register_engine(playwright)
        yield await playwright.chromium.launch(
            executable_path=find_browser(), args=["--site-per-process"]
        )


@pytest.fixture(scope="module")
def publish():
    """Serves some HTML and gives its URL. `localhost` and 127.0.0.1 are different sites."""
    pages = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"<!doctype html>{pages.get(self.path, '')}".encode())

        def log_message(self, *_):
            pass

    def add(html, host="127.0.0.1"):
        path = f"/{len(pages)}"
        pages[path] = html
        return f"http://{host}:{server.server_port}{path}"

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield add
        server.shutdown()


@pytest.fixture
async def visit(chromium, publish):
    page = await chromium.new_page()

    async def go(html):
        await page.goto(publish(html))
        return page

    yield go
    await page.close()


async def view_with(subscriber, text):
    with anyio.fail_after(20):
        while text not in (view := await subscriber.next()).text:
            pass
    return view
