"""Declares the three verbs that have no handler, because the pipeline itself carries them out."""

from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.table import Flag, Operand, Requires, Verb

BATCH = Verb(
    "batch",
    None,
    "Run several commands in one call: quoted, or as a JSON array of arrays on standard input.",
    (
        Operand("commands", optional=True, many=True),
        Flag("--bail", "Stop at the first failure."),
    ),
    handler=None,
)
CONFIRM = Verb(
    "confirm",
    None,
    "Wait again for a request, and return its call's result. This never approves.",
    (Operand("id", arg_types.NAME),),
    handler=None,
    requires=Requires.NOTHING,
)
DENY = Verb(
    "deny",
    None,
    "Withdraw a request that waits for the operator.",
    (Operand("id", arg_types.NAME),),
    handler=None,
    requires=Requires.NOTHING,
)
