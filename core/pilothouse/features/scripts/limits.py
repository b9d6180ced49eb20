"""Sets what one script may use. Sizes are UTF-8 bytes; values are measured as compact JSON."""

KIB = 1024
MIB = 1024 * KIB

SOURCE_BYTES = 64 * KIB
OUTPUT_BYTES = 64 * KIB
MESSAGE_BYTES = 1 * MIB
TRAFFIC_BYTES = 8 * MIB
HEAP_BYTES = 64 * MIB

CALLS = 25
# A script that ignores refusals would otherwise keep asking until its deadline.
ATTEMPTS = 100
