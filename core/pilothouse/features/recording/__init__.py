"""Records sessions as videos: frames are spooled to disk, then encoded and verified."""
