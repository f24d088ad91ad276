from termweave.formats.term_lists import read_term_list
from termweave.jobs.running import running
from termweave.metrics.details import write_finished
from termweave.metrics.scoring import read_translations
from termweave.terms.matching import Matcher

with running(snakemake):
    _, lines = read_translations(snakemake.input.source, snakemake.input.translation)
    terms = read_term_list(snakemake.input.terms, expected=len(lines))
    matcher = Matcher(snakemake.params.language, "wat")
    write_finished(lines, terms, ["external"] * len(lines), matcher, None, snakemake.output)
