"""A page of the corpus while it is being redesigned.

Beside each `NAME.html` of a corpus, `NAME.toml` describes it with CSS selectors:

  units     a control with its label; by default the control alone
  scopes    what a control can move within and keep its meaning
  records   rows, cards or forms that hold twins; a `hidden` one is a spare, to insert later
  lists     containers whose children can come in any order
  controls  the targets. One selector matches all the twins of a control

A control has, with `|` between alternatives:

  do         its actions, and `value` for what to fill in or select
  says       its wording, then others that mean the same
  unlike     wordings of look-alikes that mean something else
  elsewhere  the heading of an unrelated form where its wording would also be at home
  stays      true if another control does the same job, so that it cannot be called gone
"""

import copy
import tomllib

from bs4 import BeautifulSoup

# Marks keep the description true while ids and classes change. They are never served.
MARK = "bench-"


class Page:
    def __init__(self, file):
        self.soup = BeautifulSoup(file.read_text("utf-8"), "html.parser")
        described = tomllib.loads(file.with_suffix(".toml").read_text("utf-8"))
        self.controls = described.pop("controls")
        for part, css in described.items():
            for element in self.soup.select(css):
                element[MARK + part] = ""
        for css in self.controls:
            for element in self.soup.select(css):
                element[MARK + "control"] = css
        self.spares = [each.extract() for each in self.marked("records") if each.has_attr("hidden")]
        self.key = self.target = None

    def aim(self, key, rng):
        self.key = key
        self.target = rng.choice(self.group())

    @property
    def control(self):
        return self.controls[self.key]

    def wordings(self, field, key=None):
        return [each for each in self.controls[key or self.key].get(field, "").split("|") if each]

    def marked(self, part):
        return self.soup.select(f"[{MARK}{part}]")

    def group(self, key=None):
        return self.soup.find_all(attrs={MARK + "control": key or self.key})

    def twins(self):
        return [each for each in self.group() if each is not self.target]

    def new(self, html):
        return BeautifulSoup(html, "html.parser").find().extract()

    def html(self):
        served = copy.copy(self.soup)
        for element in served.find_all():
            element.attrs = {k: v for k, v in element.attrs.items() if not k.startswith(MARK)}
        return str(served)

    def truth(self):
        """The target's path. Naming every tag makes it fail if a browser builds another tree."""
        if not any(each is self.target for each in self.group()):
            return None
        steps = [self.target, *self.target.parents][:-2]
        return "html > " + " > ".join(
            f"{step.name}:nth-child({len(step.find_previous_siblings()) + 1})"
            for step in reversed(steps)
        )


def around(element, part):
    return element.find_parent(attrs={MARK + part: True})


def unit(control):
    return around(control, "units") or control


def subtree(element):
    return [element, *element.find_all()]
