"""Starting and following tasks."""
