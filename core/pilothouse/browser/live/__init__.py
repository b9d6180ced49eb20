"""Shows a page to a person (`camera`, `projector`) and carries their input back (`steering`)."""
