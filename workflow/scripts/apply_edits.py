from termweave.jobs.models import seq2seq_of
from termweave.jobs.running import running
from termweave.stages.post_edit import apply_edits

with running(snakemake):
    apply_edits(seq2seq_of(snakemake), snakemake.input.texts, snakemake.output)
