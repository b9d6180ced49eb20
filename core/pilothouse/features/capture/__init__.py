"""Takes screenshots and PDFs of a page, with private values hidden."""
