"""Learns a target on one version of a page, asks for it on the next, and sees what was acted on.

python benchmarks/healing [--seed N] [--cases N] [--unseen N] [--corpus NAME] [--no-django]
                          [--verbose] [--only ID]

The pages, and the judgement of which wordings mean the same, are model-labelled.
"""
