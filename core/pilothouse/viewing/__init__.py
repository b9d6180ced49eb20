"""Shows a page to a person (`camera`) and carries their input back to it (`steering`)."""
