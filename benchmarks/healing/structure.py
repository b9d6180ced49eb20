"""Mutations of what is on a page, and where. Each returns False if it does not apply."""

from . import edits
from .page import MARK, around, unit


def hijack(page, rng):
    """The old selector now leads to a twin or to a look-alike."""
    record = around(page.target, "records")
    rivals = [around(each, "records") for each in page.twins()] if record else []
    unlike = page.wordings("unlike")
    if rivals and (not unlike or rng.random() < 0.6):
        return edits.swap(page, record, rng.choice(rivals))
    if not unlike:
        return False
    target = page.target
    made, inner = edits.look_alike(page, target, rng.choice(unlike))
    edits.take_identity(made, inner, target)
    edits.change_ids(unit(target), lambda old: f"{old}-v2")
    if classes := target.get("class"):
        target["class"] = [*classes[:-1], f"{classes[-1]}-v2"]
    unit(target).insert_before(made, " ")
    return True


def look_alikes(page, rng):
    taken = page.html()
    unlike = [each for each in page.wordings("unlike") if each not in taken]
    if not unlike:
        return False
    wording, before = rng.choice(unlike), rng.random() < 0.6
    for control in page.group():
        made, _ = edits.look_alike(page, control, wording)
        if before:
            unit(control).insert_before(made, " ")
        else:
            unit(control).insert_after(" ", made)
    return True


def unrelated_form(page, rng):
    """Another form has a control of the very same name."""
    heading = page.control.get("elsewhere")
    if not heading:
        return False
    made, inner = edits.duplicate(page.target, edits.slug(heading))
    if inner.has_attr("href"):
        inner["href"] = f"/{edits.slug(heading)}"
    form = page.new(f'<form class="{edits.slug(heading)}"><h2>{heading}</h2></form>')
    form.append(made)
    main = page.soup.main
    rng.choice([main.insert_before, main.insert_after])(form)
    return True


def new_records(page, rng):
    if not page.spares:
        return False
    for spare in rng.sample(page.spares, rng.randint(1, len(page.spares))):
        del spare["hidden"]
        rng.choice(page.marked("records")).insert_before(spare)
    return True


def new_siblings(page, rng):
    banner = '<div class="notice">We have a new look. <a href="/news">See what changed</a></div>'
    page.soup.body.insert(0, page.new(banner))
    extra = rng.choice(['<a href="/faq">FAQ</a>', '<button type="button">Tips</button>'])
    for control in page.group():
        sibling = page.new(f"<li>{extra}</li>" if unit(control).name == "li" else extra)
        edits.put_first(unit(control).parent, sibling)


def reorder(page, rng):
    for container in page.marked("lists"):
        children = [
            each for each in container.find_all(recursive=False) if each.name not in edits.HEADINGS
        ]
        if len(children) > 1:
            first, *rest = children
            rng.shuffle(rest)
            rest.insert(rng.randint(1, len(rest)), first)
            container.extend([part for child in rest for part in (child.extract(), " ")])


def move(page, rng):
    """The control goes to the other end of its form, card or menu."""
    scope = around(unit(page.target), "scopes")
    if not scope:
        return False
    last = unit(page.target).parent is scope and not unit(page.target).find_next_sibling()
    first = unit(page.target).parent is scope and not unit(page.target).find_previous_sibling()
    to_top = last or (not first and rng.random() < 0.5)
    for control in page.group():
        moved, scope = unit(control), around(unit(control), "scopes")
        if to_top:
            edits.put_first(scope, moved.extract())
        else:
            scope.append(moved.extract())
    return True


def retag(page, rng):
    """Buttons become links, and links or plain boxes become buttons."""
    target = page.target
    submits = target.name == "input" and target.get("type") == "submit"
    if "click" not in page.control["do"] or target.has_attr("role"):
        return False
    for control in page.group():
        if submits:
            control.can_be_empty_element = False
            control.string = control.attrs.pop("value")
        if control.name == "button":
            control.name, control["href"] = "a", "#"
            del control["type"]
        else:
            control.name = "button"
            del control["href"]
    return True


def table_to_cards(page, rng):
    table = page.soup.table
    if not table:
        return False
    titles = [each.get_text() for each in table.thead.extract().find_all("th")]
    card, labelled = rng.choice(["article", "div"]), rng.random() < 0.5
    for row in table.find_all("tr"):
        row.name, row["style"] = card, "border: 1px solid #ccd; margin: 6px; padding: 6px"
        for title, cell in zip(titles, row.find_all(["td", "th"]), strict=True):
            cell.name = "div"
            del cell["scope"]
            if labelled and not cell.find():
                cell.insert(0, page.new(f"<b>{title}: </b>"))
    table.tbody.name = table.name = "div"
    return True


def new_containers(page, rng):
    """Another component library: fieldsets and lists become sections and plain boxes."""
    tags = {"fieldset": "section", "legend": "h3", "article": "div", "section": "div"}
    tags |= dict.fromkeys(["ul", "ol", "li"], "div")
    if not page.target.find_parent(list(tags)):
        return False
    for element in page.soup.find_all(list(tags)):
        element.name = tags[element.name]
    return True


def wrappers(page, rng):
    for control in page.marked("control"):
        if control[MARK + "control"] == page.key or rng.random() < 0.4:
            tag = "div" if control.name == "div" else "span"
            control.wrap(page.new(f'<{tag} class="slot"></{tag}>'))
    shell = page.new('<div class="page-shell"><div class="page-inner"></div></div>')
    shell.div.extend(list(page.soup.body.children))
    page.soup.body.append(shell)
