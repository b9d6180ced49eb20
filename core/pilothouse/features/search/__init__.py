"""Web search, through Exa or Brave."""
