"""Searches the web, through Exa or Brave."""
