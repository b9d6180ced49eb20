"""Tasks: a model follows plain-language instructions, through ordinary calls of the pipeline."""
