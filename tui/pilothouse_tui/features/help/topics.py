"""What each pane is for, and its keys. `{binding.id}` stands for that binding's key."""

from typing import NamedTuple


class Topic(NamedTuple):
    about: str
    keys: dict[str, str]


_SELECT = {"{list.up} {list.down}": "Select a row"}
_FILTER = {"{list.filter}": "Filter; {screen.back} clears it"}

TOPICS = {
    "Sessions": Topic(
        "Each browser session, beside the live view of the selected one.",
        {
            "{list.up} {list.down} {sessions.previous-tab} {sessions.next-tab}": (
                "Select a session; one of its tabs"
            ),
            "{list.choose}": "Show its request, or else its page",
            "{session.take-helm}": "Take the helm",
            "{wall.show}": "Show them all as a wall",
            "{list.filter}": "Filter by name, agent, state or page",
            "{session.watch} {view.screenshot}": "Large view; real screenshot",
            "{view.in} {view.out}": "Zoom in; out",
            "{link.live} {link.view}": "Live link; view-only link",
            "{session.inspect}": "Inspect it",
            "{session.pause} {agent.pause} {agent.pause-all}": "Pause it; its agent; every agent",
            "{session.cancel}": "Cancel its call or task",
            "{session.close}": "Close it",
        },
    ),
    "Requests": Topic(
        "What waits for you. A script can be approved once its last line has been on screen.",
        {
            "{request.yes}": "Approve, once",
            "{request.no} {request.reason}": "Deny or decline; with a reason",
            "{request.session} {request.always}": "Allow for the session; always",
            "{request.choice-1}–{request.choice-9} {request.reply}": "Choose an answer; reply",
            "{request.page-down} {request.page-up}": "Read on; back",
            "{request.start} {request.end}": "Its start; its end",
            "{request.full} {request.compare}": "Full view; diff or source",
            "{queue.next} {queue.previous}": "Next request; previous",
        },
    ),
    "Wall": Topic(
        "Every session as a live tile, those that wait for you first. The keys under "
        "Sessions act on the tile with the heavy border.",
        {
            "{wall.left} {list.up} {list.down} {wall.right}": "Select a tile",
            "{list.page-up} {list.page-down}": "Scroll",
            "{list.choose}": "Show its request, or else its page",
            "{session.take-helm}": "Take the helm",
            **_FILTER,
            "{wall.hide}": "Back to the list",
        },
    ),
    "Activity": Topic(
        "The latest calls and decisions. It follows new rows while the last is selected.",
        {
            **_SELECT,
            "{list.last}": "Follow new rows again",
            "{list.choose}": "Show the row in full",
            **_FILTER,
            "{app.history}": "Search all of the history",
        },
    ),
    "Large view": Topic(
        "One page on the whole screen. Its agent goes on.",
        {
            "{view.left} {view.up} {view.down} {view.right}": "Pan; so does the wheel",
            "{view.in} {view.out}": "Zoom in; out",
            "{session.take-helm}": "Take the helm",
            "{view.screenshot}": "Real screenshot",
            "{link.live} {link.view}": "Live link; view-only link",
        },
    ),
    "At the helm": Topic(
        "You use the page. The mouse, pastes and all other keys go to it.",
        {
            "{helm.give}": "Give it back; a hand-off is done",
            "{helm.fail}": "Fail the hand-off",
            "{helm.release}": "Release a field to the agent",
            "{helm.address} {helm.next-tab}": "Go to an address; next tab",
            "{helm.back} {helm.forward} {helm.reload}": "Back; forward; reload",
            "{helm.zoom-out} {helm.zoom-in}": "Zoom out; in",
            "{helm.screenshot}": "Real screenshot",
            "{helm.quit}": "Quit",
        },
    ),
    "History": Topic(
        "The whole journal, newest first. Type to search it: every word must occur.",
        {
            **_SELECT,
            "{list.page-up} {list.page-down}": "Scroll",
            "{history.detail}": "Show the row in full",
            "{history.help}": "This help",
        },
    ),
    "Inspector": Topic(
        "The last snapshot that the agent was given, the page's logs and the session's files.",
        {
            "{inspector.snapshot}–{inspector.artifacts} {inspector.previous} {inspector.next}": (
                "Choose a part"
            ),
            "{inspector.open}": "Open the row",
            **_FILTER,
        },
    ),
    "Recordings": Topic(
        "Videos of sessions: the agents' and your own.",
        {
            "{recording.record}": "Record the session named under the list",
            "{recordings.previous-session} {recordings.next-session}": "Choose another session",
            "{recording.pause} {recording.stop}": "Pause or resume; stop",
            "{recording.encode}": "Encode a failed one again",
            "{recording.open}": "Play it",
            **_FILTER,
        },
    ),
    "Tasks": Topic(
        "Instructions that a model carries out in a session.",
        {
            "{task.start}": "Start one in the session named under the list",
            "{tasks.previous-session} {tasks.next-session}": "Choose another session",
            "{task.pause} {task.cancel}": "Pause or resume; cancel",
            "{list.choose}": "Show it in full",
            **_FILTER,
        },
    ),
    "Grants": Topic(
        "What agents may do without asking, because you allowed it for a session or always.",
        {**_SELECT, "{grant.revoke}": "Revoke it", **_FILTER},
    ),
    "Healing": Topic(
        "How the targets of intents were found: the figures, and one session's latest steps.",
        {**_SELECT, "{list.choose}": "Show the step in full", **_FILTER},
    ),
    "The console": Topic(
        "Click to select, double-click to open. Every key shown on screen can be clicked.",
        {
            "{queue.next}": "Go to the next request that waits",
            "tab": "Next pane",
            "{app.palette}": "Commands, sessions and themes",
            "{app.history} {app.grants}": "History; grants",
            "{app.recordings} {app.tasks} {app.healing}": "Recordings; tasks; healing",
            "{screen.back}": "Back",
            "{app.help}": "Help for the pane that has the focus",
            "{app.quit}": "Quit; agents go on",
        },
    ),
}
