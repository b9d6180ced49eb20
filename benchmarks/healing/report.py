import json
import math

FOUND_SHARE = 0.95
VALIDATION_MS = 25
COLUMNS = (
    *("corpus ", "cases", "surviving", "       found", "gone", "refused", "wrong"),
    *("plain found", "plain wrong", "validation ms", "resolution ms"),
)
LEGEND = """\
plain: the old selector without an intent. Times are median / p95.
Resolution leaves out refusals, which last as long as their timeout."""


class Tally:
    def __init__(self, results):
        surviving = [each for each in results if not each.case.gone]
        baselines = [each.baseline for each in results if each.baseline]
        heals = [each.ours.heal for each in results]
        self.surviving = len(surviving)
        self.gone = len(results) - self.surviving
        self.found = sum(each.ours.found for each in surviving)
        self.refused = sum(each.ours.refused for each in results if each.case.gone)
        self.wrong = sum(each.ours.wrong for each in results)
        self.plain_found = sum(each.found for each in baselines)
        self.plain_wrong = sum(each.wrong for each in baselines)
        self.validation = [heal["validationMs"] for heal in heals if heal]
        self.resolution = [heal["durationMs"] for heal in heals if heal.get("source")]

    def row(self, name):
        share = f" ({self.found / self.surviving:.1%})" if self.surviving else ""
        cells = (
            *(name.ljust(len(COLUMNS[0])), self.surviving + self.gone, self.surviving),
            *(f"{self.found}{share}", self.gone, self.refused, self.wrong),
            *(self.plain_found, self.plain_wrong, _times(self.validation), _times(self.resolution)),
        )
        return "  ".join(f"{cell:>{len(head)}}" for cell, head in zip(cells, COLUMNS, strict=True))

    def shortfalls(self):
        if self.found < FOUND_SHARE * self.surviving:
            yield f"under {FOUND_SHARE:.0%} of the surviving targets were found"
        if self.wrong:
            yield "a wrong element was acted on"
        if not self.validation or _percentile(self.validation, 0.95) >= VALIDATION_MS:
            yield f"validation is not under {VALIDATION_MS} ms at p95"


def table(results):
    rows = [Tally(each).row(name) for name, each in results.items()]
    total = Tally([result for each in results.values() for result in each])
    return "\n".join(["  ".join(COLUMNS), *rows, total.row("total"), "", LEGEND]), total


def account(result):
    case, ours = result.case, result.ours
    verdict = "WRONG" if ours.wrong else "ok" if result.right else "MISSED"
    lines = [
        f"{verdict} {case.id} {case.path}: {case.action} {case.about}{' (gone)' * case.gone}",
        f"mutations: {', '.join(case.changes)}",
        f"selector: {result.selector}{' (then the intent alone)' * case.alone}",
        *(f"acted on: {' '.join(other.split())}" for other in ours.others),
        f"reply: {' '.join(ours.reply['text'].split())}",
        f"heal: {json.dumps(ours.heal, ensure_ascii=False)}",
    ]
    return "\n    ".join(lines)


def _percentile(values, share):
    return sorted(values)[math.ceil(share * len(values)) - 1]


def _times(values):
    return f"{_percentile(values, 0.5):.1f} / {_percentile(values, 0.95):.1f}" if values else "-"
