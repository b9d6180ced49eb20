"""Sessions: whose they are, who holds their helm, and how they begin and end."""
