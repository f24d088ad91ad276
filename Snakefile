# From a parallel corpus to scores, a report and a model folder. See docs/workflow.md.

from snakemake.utils import min_version

from termweave.jobs import ending, startup

min_version("9.0")
startup.end_at_a_closed_pipe()

# Snakemake would merge --configfile into the default, and the demo's settings would leak in.
if not workflow.overwrite_configfiles:

    configfile: startup.default_config(workflow.basedir)


experiment, CHOSEN = startup.load_or_exit(
    config, workflow.configfiles, workflow.is_main_process, workflow.resource_settings
)


include: "workflow/rules/common.smk"


for stage in startup.stages(experiment):

    include: f"workflow/rules/{stage}.smk"


onstart:
    startup.start_or_exit(experiment, CHOSEN)


onsuccess:
    ending.show_results(experiment)


onerror:
    ending.show_errors(experiment)


rule all:
    default_target: True
    input:
        f"{RESULTS}/scores.tsv",
        f"{RESULTS}/report.html",
        expand(final_files(), direction=experiment.directions),
