"""Stands in for the hub with fixed events, so that pictures of the console never change."""

import hashlib
from contextlib import asynccontextmanager

import anyio

from pilothouse.protocol import orders
from pilothouse.protocol.events import (
    Activity,
    Controls,
    Frame,
    RecordingList,
    Reply,
    Requests,
    Sessions,
    TaskList,
    Welcome,
)
from pilothouse.protocol.live_view import PageView, TextBlock, TextLayer, TextRun
from pilothouse.protocol.state import (
    ArtifactLine,
    CommitInfo,
    ConsoleLine,
    GrantInfo,
    Inspection,
    NetworkLine,
    RecordingInfo,
    RequestInfo,
    RuleInfo,
    SessionInfo,
    TabInfo,
    TaskInfo,
)
from pilothouse.protocol.timeline import Change, Entry, RequestRecord, StepPicture

NOON = 1_780_315_200
SHOP = "https://shop.example"
LINK = "http://127.0.0.1:40123/live/phlink" + "0123456789" * 4
SCRIPT = """\
// Collect the total of every open order.
const rows = await browser(["get", "count", "tr.order"]);
const totals = [];
for (let index = 1; index <= rows.count; index++) {
  const cell = await browser(["get", "text", `tr.order:nth-child(${index}) .total`]);
  totals.push(Number(cell.text.replace("€", "")));
}
emit({ orders: totals.length, sum: totals.reduce((a, b) => a + b, 0) });
"""
PURPOSES = {
    "orders": {"folder": "/projects/chandlery", "goal": "Refund the orders that arrived damaged"},
    "docs": {"folder": "/projects/handbook", "goal": "Check the guide's links"},
}


def tab(id, title, path, active=True, **more):
    return TabInfo(id=id, title=title, url=SHOP + path, active=active, **more)


def session(name="orders", agent="claude-code", state="needs-you", **more):
    tabs = [tab("t1", "Open orders", "/orders"), tab("t2", "Invoice 1042", "/invoice", False)]
    fields = {"tabs": tabs} | PURPOSES.get(name, {}) | more
    return SessionInfo(name=name, agent=agent, kind="named", state=state, **fields)


def request(id, body, kind="approval", **more):
    fields = {"agent": "claude-code", "session": "orders", "title": "Run JavaScript in the page"}
    fields |= {"page_title": "Open orders", "page_url": f"{SHOP}/orders"}
    fields |= PURPOSES.get(more.get("session", "orders"), {})
    if kind == "approval":
        fields |= {
            "language": "javascript",
            "needs": [f"code on {SHOP}"],
            "effects": [f"run JavaScript on {SHOP}"],
            "grant": f"run JavaScript on {SHOP}",
        }
        fields |= {"size": len(body.encode()), "sha256": hashlib.sha256(body.encode()).hexdigest()}
    return RequestInfo(
        id=id, kind=kind, body=body, created_at=NOON, expires_at=NOON + 600, **fields | more
    )


def commit_request(id="c1", session="orders", agent="claude-code", **more):
    commit = {
        "control": 'button "Refund"',
        "context": ["Refund € 48.50 to Alan Kay?"],
        "values": [("Order", "1043"), ("Reason", "Damaged in transit"), ("Card", "•••• 4242")],
        "sends": [f"POST {SHOP}/orders/1043/refund"],
        "tab": "t1",
        "box": (70, 340, 90, 40),
    }
    return request(
        id,
        "The same facts, as text",
        session=session,
        agent=agent,
        title="Make a change",
        language="text",
        needs=[f'commit on {SHOP}: button "Refund"'],
        effects=[f'make changes on {SHOP}: button "Refund"'],
        grant=f'make changes on {SHOP}: button "Refund"',
        reason="Alan Kay sent a photo of the broken lantern",
        sites=[SHOP],
        commit=CommitInfo(**commit | more),
    )


def entry(id, summary, outcome="ok", agent="claude-code", **more):
    fields = {"kind": "call", "session": "orders", "ended_at": NOON + id * 3 + 0.25} | more
    return Entry(
        id=id,
        position=id,
        at=NOON + id * 3,
        agent=agent,
        summary=summary,
        outcome=outcome,
        **fields,
    )


def recording(name, state, elapsed, frames, size, **more):
    fields = {"session": "orders", "agent": "claude-code", "started_at": NOON} | more
    figures = {"elapsed": elapsed, "frames": frames, "size": size}
    return RecordingInfo(
        id=f"rec-{frames:08x}", path=f"/videos/{name}", state=state, **figures | fields
    )


RECORDINGS = [
    recording("refund.mp4", "finished", 3725, 41_380, 212_400_000, ended_by="stop"),
    recording(
        "prices.webm",
        "failed",
        48,
        610,
        31_000_000,
        session="prices",
        agent="cursor",
        ended_by="session-closed",
        error="No space left on device",
        retryable=True,
    ),
    recording("invoice.mp4", "encoding", 95, 1204, 64_800_000, progress=0.42, ended_by="stop"),
    recording("guide.mp4", "paused", 7, 1, 48_200, session="docs", agent=None, paused_by=["helm"]),
    recording("orders.mp4", "pending", 72, 388, 18_300_000),
]
SESSIONS = [
    session(),
    session("docs", "codex", "working", running="wait --text Done", tabs=[tab("t1", "Guide", "/")]),
    session("prices", "cursor", "idle", tabs=[tab("t1", "Price list", "/prices")]),
]
ADA = "ada (console 1f2e3d4c)"
IN_ORDERS = {"folder": "/work/shop", "goal": "Refund damaged orders", "page_title": "Orders"}
ENTRIES = [
    entry(1, f"open {SHOP}/orders", title=f"Opened {SHOP}/orders", **IN_ORDERS),
    entry(
        2,
        "click '#b1'",
        title='Clicked "Refund"',
        reason="It arrived broken",
        page_url=f"{SHOP}/orders",
        control='button "Refund" in "1042"',
        changes=[
            Change(
                status="sent",
                values=[("Amount", "120.00")],
                sends=[f"POST {SHOP}/refunds"],
                allowed_by=ADA,
            )
        ],
        page_said="Order 1042 was refunded.",
        requests=[RequestRecord(summary="Refund", outcome="approved", by=ADA, at=NOON + 4)],
        picture="p1",
        box=(70, 345, 90, 30),
        **IN_ORDERS,
    ),
    entry(3, "script (212 bytes)", agent="cursor", session="prices"),
    entry(
        4,
        "click @e7",
        "stale-ref",
        detail="The row of @e7 has changed.\nTake a new snapshot.",
        **IN_ORDERS,
    ),
    entry(5, f"open {SHOP}/prices", agent="cursor", session="prices", parent=3),
    entry(6, "wait --text Done", "running", agent="codex", session="docs"),
    entry(7, "eval document.title", "waiting", **IN_ORDERS),
]
TASKS = [
    TaskInfo(
        id=f"task-{number}",
        session=name,
        agent=agent,
        model="openai:gpt",
        instructions=instructions,
        status=status,
        steps=steps,
        max_steps=30,
        created_at=NOON,
        **ending,
    )
    for number, (name, agent, instructions, status, steps, ending) in enumerate(
        [
            ("prices", "cursor", "List the prices", "failed", 0, {"error": "It answered 429."}),
            ("prices", None, "Find the cheapest rope", "completed", 6, {"result": "Hemp, € 4"}),
            ("docs", "codex", "Find the guide to refunds", "running", 3, {}),
        ]
    )
]
GRANTS = [
    GrantInfo(id=id, effect=effect, origin=SHOP, agent="codex", session=name, created_at=NOON)
    for id, effect, name in [("g1", "fetch", None), ("g2", "code", "docs")]
]
GRANTS += [
    GrantInfo(effect="commit", created_at=NOON, **{"origin": SHOP, "session": None} | fields)
    for fields in [
        {"id": "g3", "agent": "cursor", "control": 'button "Save"'},
        {"id": "g4", "agent": "", "control": 'button "Delete shop"', "decision": "deny"},
        {"id": "g5", "agent": "", "origin": "", "session": "prices", "decision": "deny"},
    ]
]
RULES = [
    RuleInfo(number=1, decision="deny", origin="https://bank.example"),
    RuleInfo(number=2, decision="allow", effect="commit", origin="localhost:*", agent="codex"),
]
INSPECTION = Inspection(
    snapshot='- heading "Open orders" [level=1]\n- table\n  - link "1042" [ref=e3]\n'
    '  - button "Refund" [ref=e4]',
    console=[ConsoleLine(at=NOON, level="warning", text="Slow query")],
    errors=[],
    requests=[
        NetworkLine(at=NOON, method="GET", url=SHOP + path, resource_type=kind, status=status)
        for path, kind, status in [("/orders", "document", 200), ("/api/stock", "fetch", 503)]
    ],
    artifacts=[ArtifactLine(at=NOON, kind="screenshot", path="/shop/orders.png", size=48_200)],
)
PAGE_TEXT = ["Open orders", "1042  Ada Byron  € 120.00", "1043  Alan Kay  € 48.50"]
REFUND = TextRun(text="Refund", x=80, y=350, width=70, height=20)
PAGE = PageView(
    picture="",
    width=1280,
    height=720,
    layer=TextLayer(
        passages=[
            TextBlock(
                lines=[[TextRun(text=text, x=80, y=80 + 90 * row, width=300, height=20)]],
                left=80,
                right=1200,
            )
            for row, text in enumerate(PAGE_TEXT)
        ]
        + [TextBlock(lines=[[REFUND]], left=70, right=160)]
    ),
)


class FixedLink:
    """Replaces a `ConsoleConnection`. Patch `open` in as the hub client's `open_link`."""

    def __init__(
        self, sessions=SESSIONS, requests=(), entries=ENTRIES, recordings=(), tasks=(), **controls
    ):
        defaults = {"preset": "supervised", "config_problem": None, "all_paused": False}
        self.orders = []  # all that the console has sent
        self._send, self._receive = anyio.create_memory_object_stream(1000)
        for event in (
            Welcome(console="me", version="1"),
            Sessions(sessions=sessions),
            Requests(requests=requests),
            RecordingList(recordings=recordings),
            TaskList(tasks=tasks, model="openai:gpt"),
            Controls(paused_agents=[], grants=GRANTS, rules=RULES, **defaults | controls),
            Activity(entries=entries),
        ):
            self._send.send_nowait(event)

    @asynccontextmanager
    async def open(self, *_, **__):
        with self._send, self._receive:
            yield self

    def events(self):
        return self._receive

    def publish(self, event):
        self._send.send_nowait(event)

    def hang_up(self):
        self._send.close()

    def post(self, order):
        self.orders.append(order)
        if isinstance(order, orders.Watch):
            for name in filter(None, [order.session, *order.tiles]):
                self._send.send_nowait(Frame(session=name, tab=order.tab or "t1", view=PAGE))

    async def send(self, order):
        self.orders.append(order)
        picture = StepPicture(webp="", width=PAGE.width, height=PAGE.height, layer=PAGE.layer)
        return Reply(number=0, entries=ENTRIES, picture=picture, inspection=INSPECTION, url=LINK)
