"""Works in real apps as an agent, and counts the changes that were held and the needless prompts.

python benchmarks/commits [--apps FOLDER] [--only APP,...] [--unseen] [--verbose] [--serve APP]

The steps are model-labelled. Each label is checked against the app's own data.
"""
