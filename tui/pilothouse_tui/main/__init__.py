"""The main screen: the session list, the wall and the command palette."""
