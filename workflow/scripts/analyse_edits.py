from termweave.glossary import Glossary
from termweave.jobs.running import running
from termweave.jobs.triplets import triplets_of
from termweave.metrics.edit_tables import write_edit_table

with running(snakemake):
    files, languages = snakemake.input, snakemake.wildcards.direction.split("-")
    write_edit_table(
        triplets_of(snakemake),
        dict(zip(snakemake.params.systems, files.translations, strict=True)),
        Glossary.load(files.glossary, *languages) if files.glossary else None,
        files.labels or None,
        snakemake.output[0],
    )
