import gzip
import json
from pathlib import Path
from urllib.parse import quote

import pytest

HERE = Path(__file__).parent
SCRIPT = {"Content-Type": "text/javascript"}
MODULES = {
    "react": "export const { memo } = React",
    "react/jsx-dev-runtime": "export const { jsxDEV } = ReactJSX",
}


@pytest.fixture
def shop(agent, site, monkeypatch):
    """Opens the app in `shop`, which is also the caller's folder, on a real development build.

    Each build is react, react-dom/client and react/jsx-dev-runtime, bundled by esbuild.
    """

    def open_shop(version="18.3.1"):
        monkeypatch.chdir(HERE / "shop")
        build = (HERE / "react" / f"react-{version}.development.js.gz").read_bytes()
        site.page(gzip.decompress(build), "/react.js", headers=SCRIPT)
        site.page((HERE / "Basket.compiled.js").read_bytes(), "/src/Basket.jsx", headers=SCRIPT)
        imports = {name: f"data:text/javascript,{quote(text)}" for name, text in MODULES.items()}
        page = f"""<!doctype html><div id=app></div><script src=/react.js></script>
            <script type=importmap>{json.dumps({"imports": imports})}</script>
            <script type=module>import {{ Basket }} from "/src/Basket.jsx";
            ReactDOM.createRoot(app).render(ReactJSX.jsxDEV(Basket, {{}}))</script>"""
        agent("open", site.page(page))
        agent("wait", "button")

    return open_shop
