from termweave.jobs.models import model_of
from termweave.jobs.running import drafts_folder, running
from termweave.stages.house_wordings import score_house_wordings

with running(snakemake):
    names = dict(snakemake.wildcards.items())
    score_house_wordings(
        model_of(snakemake),
        names,
        snakemake.input.house_set,
        *snakemake.output,
        drafts_folder(snakemake.config["name"]),
    )
