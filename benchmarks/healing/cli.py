import argparse
import sys

from . import __doc__ as about
from . import admin, admin_server, mutated, report, trial
from .case import Fault
from .serving import serving

CORPORA = ("mutated", "django", "unseen")
DJANGO_SHARE = 0.27


def main():
    parser = argparse.ArgumentParser("benchmarks/healing", description=about.splitlines()[0])
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument("--cases", type=int, default=260, metavar="N", help="mutated and django")
    parser.add_argument("--unseen", type=int, default=100, metavar="N", help="on further pages")
    parser.add_argument("--corpus", choices=CORPORA, help="run this corpus alone")
    parser.add_argument("--no-django", action="store_true", help="leave out Django's pages")
    parser.add_argument("--verbose", action="store_true", help="print cases missed or wrong")
    parser.add_argument("--only", metavar="ID,...", help="run and print these cases, such as m7,d3")
    options = parser.parse_args()
    if options.cases < 1:
        parser.error("--cases must be at least 1")
    if options.unseen < 0:
        parser.error("--unseen must be at least 0")

    corpora = _corpora(options)
    if options.only:
        known = {case.id for _, cases in corpora.values() for case in cases}
        if unknown := set(options.only.split(",")) - known:
            parser.error(f"no such case: {', '.join(sorted(unknown))}")
    if not any(cases for _, cases in corpora.values()):
        parser.error("these options leave no case to run")
    try:
        with trial.browser() as browser:
            results = {
                name: list(_play(browser, serve, cases, options))
                for name, (serve, cases) in corpora.items()
                if cases
            }
    except Fault as fault:
        sys.exit(f"The run is void. {fault}")

    table, total = report.table(results)
    print(table, flush=True)
    if shortfalls := list(total.shortfalls()):
        sys.exit(f"Failed: {'; '.join(shortfalls)}.")


def _corpora(options):
    django = 0 if options.no_django else round(options.cases * DJANGO_SHARE)

    def chosen(corpus, name):
        named = not options.only or name in options.only.split(",")
        return named and options.corpus in (None, corpus)

    def redesigns(corpus, count):
        numbers = [number for number in range(count) if chosen(corpus, f"{corpus[0]}{number}")]
        return serving, [mutated.case(corpus, options.seed, number) for number in numbers]

    pages = admin.cases(options.seed, django)
    return {
        "mutated": redesigns("mutated", options.cases - django),
        "django": (admin_server.serve, [case for case in pages if chosen("django", case.id)]),
        "unseen": redesigns("unseen", options.unseen),
    }


def _play(browser, serve, cases, options):
    with serve() as show:
        for case in cases:
            try:
                result = trial.play(browser, show, case)
            except Fault as fault:
                raise Fault(f"Case {case.id}, {case.path}: {fault}") from None
            if options.only or (options.verbose and not result.right):
                print(report.account(result), end="\n\n", flush=True)
            yield result
