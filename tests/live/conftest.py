from tests.live.stage import (
    visit,  # noqa: F401
)
