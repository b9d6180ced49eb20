"""The jobs, in one module for each app."""

from benchmarks.jobs.plans import django, jupyterlab, nodered, tiddlywiki, wagtail, widgets

JOBS = {
    job.name: job
    for module in (django, wagtail, jupyterlab, nodered, tiddlywiki, widgets)
    for job in module.JOBS
}
