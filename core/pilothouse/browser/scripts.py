"""Loads the JavaScript that runs in pages.

Each `.js` file is an ES module, so that ESLint and editors can follow it:

    import { isPrivate } from "./lib/private.js";

    export default (field) => (isPrivate(field) ? "" : field.value);

A page cannot import our files, so `script` turns one export into a single expression. That holds
only the declarations which the export uses, each module in a scope of its own, and defines nothing
global. The expression is evaluated anew for each call, so no module keeps state between calls.

A page may have a `Map` or a `URL` of its own. So the expression takes the names in `_BUILT_INS`
from the copies that `keep_built_ins` has made before the page's scripts ran, where there are any.

The loader reads lines and does not parse JavaScript. A module must therefore keep to this form:

- Its top level has only named imports (no `as`, no circles), `const`, `let`, `function` and
  `export default`.
- Each of those starts in the first column, and its other lines are indented or start with a
  closing bracket.
- A declaration has one name or one array pattern, and a template string fits on one line.
- A `let` is not exported, because an importer gets the value and not the variable.
"""

import json
import posixpath
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

_COMMENT_LINE = re.compile(r"^ *//.*\n", re.MULTILINE)
_STATEMENT_START = re.compile(r"^(?=[^\s)\]}])", re.MULTILINE)
_IMPORT = re.compile(r'import \{\s*(\w+(?:,\s+\w+)*),?\s*\} from "(\.[^"]+)";\s*')
_DECLARATION = re.compile(r"(?:const|let|(?:async )?function\*?) (\w+|\[[\w, ]+\])")
_IDENTIFIER = re.compile(r"(?:(?<=\.\.\.)|(?<![\w.]))[A-Za-z_]\w*")  # but no property after a dot

_KEPT = json.dumps("pilothouse.builtIns")  # no symbol, since a page may have its own `Symbol`
# The globals that scripts in the page's world use, and that a page can replace.
_BUILT_INS = re.findall(
    r"\w+",
    """
    Array ArrayBuffer Blob Boolean CSS ClipboardEvent CustomEvent DataTransfer Date Element Error
    Event EventTarget FormData HTMLFormElement HTMLInputElement HTMLTextAreaElement Highlight
    InputEvent JSON Map Math MutationObserver Node Number Object OffscreenCanvas PopStateEvent
    Promise Proxy Range Reflect RegExp SVGElement Set StaticRange String Symbol TextDecoder
    TypeError URL Uint8Array WeakMap WeakSet addEventListener dispatchEvent getComputedStyle
    getSelection history parseFloat performance
    """,
)


@cache
def script(path: str, export: str = "default") -> str:
    """Returns an expression whose value is an export of a `.js` file, usually a function.

    `path` starts at the `pilothouse` package, as in "browser/js/title.js".
    """
    used: dict[str, set[str]] = {}
    _mark_used(path, export, used, imported=True)
    *imported, _ = _in_import_order(path, used)
    variables = {each: f"$module{number}" for number, each in enumerate(imported)}

    def scope(module_path: str, ending: str) -> str:
        module, names = _read_module(module_path), used[module_path]
        imports = (
            f"const {name} = {variables[source]}.{name};\n"
            for name, source in module.imports.items()
            if name in names
        )
        code = dict.fromkeys(code for name, code in module.code.items() if name in names)
        return _run_at_once("".join([*imports, *code, ending]))

    definitions = ""
    for each, variable in variables.items():
        exports = ", ".join(sorted(used[each] & _read_module(each).exports))
        definitions += f"const {variable} = {scope(each, f'return {{ {exports} }};')};\n"
    entry = scope(path, "" if export == "default" else f"return {export};")
    mentioned = set(_IDENTIFIER.findall(definitions + entry))
    if built_ins := ", ".join(name for name in _BUILT_INS if name in mentioned):
        definitions = f"const {{ {built_ins} }} = globalThis[{_KEPT}] ?? globalThis;\n{definitions}"
    return _run_at_once(f"{definitions}return {entry};") if definitions else entry


def call_script(path: str, *arguments: str) -> str:
    """Returns an expression that calls a file's default export. `arguments` are JavaScript."""
    return f"({script(path)})({', '.join(arguments)})"


def keep_built_ins() -> str:
    """Returns the script that must run first in each document, to copy the built-ins."""
    return call_script("browser/js/keep-built-ins.js", _KEPT, json.dumps(_BUILT_INS))


@dataclass(frozen=True)
class _Module:
    imports: dict[str, str]  # the path that each imported name comes from
    code: dict[str, str]  # the statement that declares each name, in order; "default" comes last
    exports: set[str]


@cache
def _read_module(path: str) -> _Module:
    source = _COMMENT_LINE.sub("", files("pilothouse").joinpath(path).read_text("utf-8"))
    if odd := next((line for line in source.splitlines() if _has_open_template(line)), None):
        raise ValueError(f"{path}: cannot load a template string that goes on after {odd!r}")
    module = _Module({}, {}, set())
    default = None
    for statement in filter(str.strip, _STATEMENT_START.split(source)):
        code = statement.removeprefix("export ")
        if found := _IMPORT.fullmatch(statement):
            origin = posixpath.normpath(posixpath.join(posixpath.dirname(path), found[2]))
            module.imports.update(dict.fromkeys(re.findall(r"\w+", found[1]), origin))
        elif statement.startswith("export default "):
            default = "return " + code.removeprefix("default ")
        elif (found := _DECLARATION.match(code)) and not statement.startswith("export let "):
            names = re.findall(r"\w+", found[1])
            module.code.update(dict.fromkeys(names, code))
            module.exports.update(names if code != statement else ())
        else:
            raise ValueError(f"{path}: cannot load the statement {statement.splitlines()[0]!r}")
    if default:
        module.code["default"] = default
        module.exports.add("default")
    return module


def _has_open_template(line: str) -> bool:
    return line.count("`") % 2 == 1


def _mark_used(path: str, name: str, used: dict[str, set[str]], *, imported: bool) -> None:
    """Adds a name of a module to `used`, with all that its declaration mentions."""
    module, names = _read_module(path), used.setdefault(path, set())
    if imported and name not in module.exports:
        raise ValueError(f"{path} does not export {name}")
    if name in names:
        return
    names.add(name)
    if name in module.imports:
        _mark_used(module.imports[name], name, used, imported=True)
        return
    for word in set(_IDENTIFIER.findall(module.code[name])) - {"default"}:
        if word in module.code or word in module.imports:
            _mark_used(path, word, used, imported=False)


def _in_import_order(path: str, used: dict[str, set[str]]) -> list[str]:
    """Lists a module and those that it uses, each after its own imports."""
    sources = (source for name, source in _read_module(path).imports.items() if name in used[path])
    earlier = [each for source in dict.fromkeys(sources) for each in _in_import_order(source, used)]
    return list(dict.fromkeys([*earlier, path]))


def _run_at_once(statements: str) -> str:
    return f"(() => {{\n{statements}\n}})()"
