from termweave.jobs.models import seq2seq_of
from termweave.jobs.running import running
from termweave.stages.post_edit import translate_again

with running(snakemake):
    files, tokenised = snakemake.input, snakemake.params.tokenised
    translate_again(seq2seq_of(snakemake), files.source, files.draft, tokenised, *snakemake.output)
