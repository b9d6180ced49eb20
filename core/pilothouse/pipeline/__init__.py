"""Runs every call, whichever client it comes from.

`dispatcher` takes a tool input through these modules in turn: `admit` compiles it with `plan` and
chooses its session; `executor` runs each step, after `gate` has checked the permissions and
`prepare` has readied the browser; `redact` masks the results; `reply` builds the answer.
"""
