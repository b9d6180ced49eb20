"""Shows the requests that wait, and lets the operator decide them.

The main screen holds the request pane and inherits the decision keys, so no key is declared here.
"""

from pilothouse_tui.features.feature import ConsoleFeature, HelpTopic

FEATURE = ConsoleFeature(
    help=[
        HelpTopic(
            "Requests",
            "Read to the end to approve. What the agent “says” is only its claim. "
            "A request that nobody answers is missed.",
            {
                "{request.yes}": "Approve, once",
                "{request.no} {request.reason}": "Deny; with a reason",
                "{request.session} {request.always}": "Allow it again: this session; always",
                "{request.site}": "Trust the whole site, always",
                "{request.never}": "Never allow this, for any agent",
                "{request.read-only}": "Deny; keep the session read-only",
                "{request.choice-1}–{request.choice-9} {request.reply}": "Choose an answer; reply",
                "{request.page-down} {request.page-up}": "Read on; back",
                "{request.start} {request.end}": "Its start; its end",
                "{request.full} {request.compare}": "Full view; diff or source",
                "{queue.next} {queue.previous}": "Next request; previous",
            },
        )
    ],
)
