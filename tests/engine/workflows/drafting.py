from engine.workflows import all_workflows
from engine.workflows.workflow import Request
from tests.support import charts


def draft(name, *items, about="", search=None, **gaps):
    more = {"search": search} if search else {}
    request = Request(charts.review(*items, **gaps), charts.BOOK, about, **more)
    return all_workflows()[name].draft(request)


def said(paper, title=None):
    lines = (each for part in paper.parts if title in (None, part.title) for each in part.lines)
    return "\n".join(map(str, lines if title else paper.lines))
