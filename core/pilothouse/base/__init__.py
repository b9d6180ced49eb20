"""Small building blocks that import nothing else of Pilothouse."""
