"""Shows a page to a person, as text or as pictures, and carries their input back to it."""
