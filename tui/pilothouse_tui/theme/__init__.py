"""The console's colours: themes, the one that was chosen, and doing without colour."""
