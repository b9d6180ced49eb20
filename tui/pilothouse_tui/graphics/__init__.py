"""Draws real pixels, in terminals that have Kitty graphics, Sixel or iTerm2's protocol."""
