"""Takes accessibility snapshots, and keeps the refs that agents act on."""
