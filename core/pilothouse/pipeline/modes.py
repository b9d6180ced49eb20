"""Translates the structured modes, such as `job` and `qa`, into rows of command words."""

from collections.abc import Mapping

from pydantic.alias_generators import to_camel

from pilothouse.base.failures import invalid
from pilothouse.pipeline.tool_input import (
    Electron,
    Job,
    JobStep,
    NetworkSourceLookup,
    Qa,
    SourceLookup,
    Targeted,
    ToolInput,
)

Row = list[str]

_TARGET_FIELDS = {"selector", "intent", "expect_url_change", "expect_visible"}
_LOCATOR_FIELDS = _TARGET_FIELDS | {"locator", "value", "role", "name"}
# For each action: the fields that it must have, and those that it may have.
_FIELDS: dict[str, tuple[set[str], set[str]]] = {
    "open": ({"url"}, {"load_state"}),
    "click": (set(), _LOCATOR_FIELDS),
    "fill": ({"text"}, _LOCATOR_FIELDS),
    "type": ({"text"}, {"selector", "delay_ms", "press"}),
    "select": (set(), _TARGET_FIELDS | {"value", "values"}),
    "wait": ({"milliseconds"}, set()),
    "assertText": ({"text"}, set()),
    "assertUrl": ({"url"}, set()),
    "waitForDownload": ({"path"}, set()),
    "screenshot": ({"path"}, set()),
    "snapshot": (set(), set()),
}
_DELAYED_TEXT_LIMIT = 200
_ELECTRON_FIELDS = {
    "list": {"query", "max_results"},
    "launch": {"app_path", "app_name", "bundle_id", "executable_path", "app_args"}
    | {"allow", "deny", "handoff", "target_type", "timeout_ms"},
    "status": {"launch_id", "all", "timeout_ms"},
    "probe": {"launch_id", "timeout_ms"},
    "cleanup": {"launch_id", "all", "timeout_ms"},
}


def session_flags(tool: ToolInput) -> Row:
    """Returns the `--session` and `--namespace` flags of a mode that has those fields."""
    spec = tool.semantic_action or tool.network_source_lookup
    return as_flags(spec.model_dump(include={"session", "namespace"})) if spec else []


def single_row(tool: ToolInput) -> Row | None:
    """Returns the row of a mode that is a single command, or None for any other mode."""
    if action := tool.semantic_action:
        return action_row(action.action, action)
    if tool.source_lookup:
        return source_row(tool.source_lookup)
    if tool.network_source_lookup:
        return network_source_row(tool.network_source_lookup)
    return electron_row(tool.electron) if tool.electron else None


def action_row(action: str, spec: Targeted) -> Row:
    """Returns the row for an action on the element of a selector, locator or intent."""
    if (action == "fill") != (spec.text is not None):
        raise invalid("`text` is required for fill, and is for fill only.")
    if action != "select" and spec.values:
        raise invalid("`values` is for select only.")
    if (spec.selector and spec.locator) or not (spec.selector or spec.locator or spec.intent):
        raise invalid(f"{action} needs either `selector` or `locator`, or else `intent`.")
    name = (spec.name or "").strip()
    if (spec.role or name) and spec.locator != "role":
        raise invalid("`role` and `name` need locator=role.")
    if action == "select":
        subject, operands = _select_parts(spec, name)
    else:
        subject, operands = spec.role or spec.value, [] if spec.text is None else [spec.text]
        if spec.value and not spec.locator:
            raise invalid("`value` goes with `locator`, not with `selector`.")
        if spec.role and spec.value not in (None, spec.role):
            raise invalid("`role` and `value` differ; give one of them.")
    valued = {"--intent": spec.intent, "--expect-visible": spec.expect_visible, "--name": name}
    flags = [word for flag, value in valued.items() if value for word in (flag, value)]
    if spec.expect_url_change:
        flags.append("--expect-url-change")
    if not spec.locator:
        return [action, *flags, "--", spec.selector or "", *operands]
    if not subject:
        raise invalid(f"locator={spec.locator} needs `value`.")
    return ["find", str(spec.locator), *flags, "--", subject, action, *operands]


def _select_parts(spec: Targeted, name: str) -> tuple[str | None, list[str]]:
    """Returns the locator's subject and the options to choose, for a `select`."""
    if spec.locator == "label":
        if not spec.values:
            raise invalid("select by label needs the label in `value` and the options in `values`.")
        return spec.value, spec.values
    if (spec.value is None) == (spec.values is None):
        raise invalid("select needs either `value` or `values`.")
    if spec.locator and not (spec.role in ("combobox", "listbox") and name):
        raise invalid("select finds a control by label, or by role combobox or listbox and `name`.")
    return spec.role, spec.values or [str(spec.value)]


def job_rows(job: Job) -> list[Row]:
    """Checks the fields of each of a job's steps, and returns their rows."""
    rows = []
    for number, step in enumerate(job.steps):
        required, optional = _FIELDS[step.action]
        present = {key for key, value in step if value is not None} - {"action"}
        for keys, problem in (
            (required - present, "needs"),
            (present - required - optional, "takes no"),
        ):
            if keys:
                names = ", ".join(sorted(map(to_camel, keys)))
                raise invalid(f"job.steps.{number}: {step.action} {problem} {names}.")
        rows += _step_rows(step)
    return rows


def _step_rows(step: JobStep) -> list[Row]:
    match step.action:
        case "open":
            wait = [["wait", "--load", step.load_state]] if step.load_state else []
            return [["open", "--", str(step.url)], *wait]
        case "type":
            if step.delay_ms and len(str(step.text)) > _DELAYED_TEXT_LIMIT:
                raise invalid(f"With delayMs, type takes {_DELAYED_TEXT_LIMIT} characters at most.")
            delay = ["--delay", str(step.delay_ms)] if step.delay_ms else []
            start = ["type", *delay, "--", step.selector] if step.selector else []
            typing = [*(start or ["keyboard", "type", *delay, "--"]), str(step.text)]
            return [typing, ["press", "--", step.press]] if step.press else [typing]
        case "wait":
            return [["wait", str(step.milliseconds)]]
        case "assertText":
            return [["wait", "--text", str(step.text)]]
        case "assertUrl":
            return [["wait", "--url", str(step.url)]]
        case "waitForDownload":
            return [["wait", "--download", "--", str(step.path)]]
        case "screenshot":
            return [["screenshot", "--", str(step.path)]]
        case "snapshot":
            return [["snapshot", "-i"]]
    return [action_row(step.action, step)]


def qa_rows(qa: Qa) -> list[Row]:
    """Returns the rows that load a page, wait for what is expected and run the checks."""
    if bool(qa.url) == bool(qa.attached):
        raise invalid("qa needs either `url` or `attached: true`.")
    rows: list[Row] = []
    if qa.url:
        rows += [["diagnose", "--clear"], ["open", "--", qa.url]]
    rows += [["wait", "--load", qa.load_state], ["wait", "150"]]
    texts = [qa.expected_text] if isinstance(qa.expected_text, str) else qa.expected_text or []
    rows += [["wait", "--text", text, "--timeout", "5000"] for text in texts]
    if qa.expected_selector:
        # With --state, a selector made of digits is refused and not taken for milliseconds.
        rows.append(["wait", "--state", "visible", "--timeout", "5000", "--", qa.expected_selector])
    checks = {
        "--console": qa.check_console,
        "--errors": qa.check_errors,
        "--network": qa.check_network,
    }
    if wanted := [flag for flag, on in checks.items() if (bool(qa.url) if on is None else on)]:
        rows.append(["diagnose", *wanted])
    if qa.screenshot_path:
        rows.append(["screenshot", "--", qa.screenshot_path])
    return rows


def source_row(lookup: SourceLookup) -> Row:
    if not (lookup.selector or lookup.react_fiber_id or lookup.component_name):
        raise invalid("sourceLookup needs `selector`, `reactFiberId` or `componentName`.")
    fields = {
        "fiber": lookup.react_fiber_id,
        "component": lookup.component_name,
        "no_dom_hints": lookup.include_dom_hints is False,
        "max_files": lookup.max_workspace_files,
    }
    return ["source", "element", *as_flags(fields), *_operands(lookup.selector)]


def network_source_row(lookup: NetworkSourceLookup) -> Row:
    if not (lookup.request_id or lookup.filter or lookup.url):
        raise invalid("networkSourceLookup needs `requestId`, `filter` or `url`.")
    fields = {"filter": lookup.filter, "url": lookup.url, "max_files": lookup.max_workspace_files}
    return ["source", "request", *as_flags(fields), *_operands(lookup.request_id)]


def electron_row(electron: Electron) -> Row:
    fields = electron.model_dump(exclude={"action"}, exclude_none=True)
    if extra := fields.keys() - _ELECTRON_FIELDS[electron.action]:
        names = ", ".join(sorted(map(to_camel, extra)))
        raise invalid(f"electron: {electron.action} takes no {names}.")
    if electron.all is False:
        raise invalid("electron: `all` is true, or left out.")
    words = [fields.pop("query", None), fields.pop("launch_id", None), *fields.pop("app_args", [])]
    fields["timeout"] = fields.pop("timeout_ms", None)
    return ["electron", electron.action, *as_flags(fields), *_operands(*words)]


def _operands(*words: str | None) -> Row:
    given = [word for word in words if word is not None]
    return ["--", *given] if given else []


def as_flags(fields: Mapping[str, object]) -> Row:
    """Turns each field that has a value into the flag of the same name. A list repeats its flag."""
    row = []
    for name, given in fields.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                flag = "--" + name.replace("_", "-")
                row += [flag] if value is True else [flag, str(value)]
    return row
