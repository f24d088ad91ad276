# Which files and settings each job of a corpus experiment reads.

from termweave.config.systems import PRETRAINED_BASES, System
from termweave.data.sources import WHEEL, corpus_sources, source_files
from termweave.data.testsets import term_file
from termweave.jobs import releases

JOBS_PER_GPU = sizing.jobs_per_gpu(experiment.leca.shape, experiment.subwords.size)


def both_sides(pattern, **values):
    return [fill(pattern, lang=lang, **values) for lang in experiment.languages]


def training_settings(network, apart_from):
    """What decides a network's weights, so that nothing else trains it again."""
    idle = {apart_from: True, "aligned_terms": True, "training": {"checkpoint_seconds"}}
    return settings(network, without={network: idle})


def alignments(section, *splits):
    """The aligned splits that a model learns from. Without them it learns only bare terms."""
    wanted = releases.uses_alignment(experiment, section)
    return [fill(ALIGNED, split=split) for split in splits if wanted]


def hold_out_settings(wildcards):
    if raw_sources(wildcards):
        return None
    chosen = settings("corpus.hold_out", "filter", without={"filter": {"best"}})
    if releases.began_under_0_1(experiment.name):
        return chosen
    return chosen | {"hold_out": experiment.corpus.hold_out.model_dump(exclude_unset=True)}


def network_memory(shape, per_corpus_mb=0):
    network = sizing.training_megabytes(shape, experiment.subwords.size)
    return memory(4000 + network, per_corpus_mb)


def raw_sources(wildcards):
    return corpus_sources(experiment.corpus, wildcards.split)


def shards_of(wildcards):
    count = experiment.distil.shards if wildcards.split == "train" else 1
    return expand(SHARD, shard=range(count), shards=count, **wildcards)


def model_files(wildcards, system, tuned=True):
    """The trained files that `system` translates with."""
    members = range(experiment.leca.ensemble if system.ensemble else 1)
    files = {
        "subwords": SUBWORDS,
        "leca": expand(LECA, direction=wildcards.direction, member=members),
    }
    if system.uses_mslevt:
        regime = system.regime or experiment.mslevt.regimes[0]
        files["vectors"] = target_side(VECTORS)(wildcards)
        files["mslevt"] = fill(MSLEVT, direction=wildcards.direction, regime=regime)
        if tuned:
            files["tuning"] = fill(TUNING, direction=wildcards.direction, regime=regime)
    return files


def pretrained_files(wildcards):
    is_adapted = wildcards.system.startswith("adapted")
    adapters = {"weights": [ADAPTERS], "aligned": alignments("pretrained", "train")}
    return {"base": fill(BASE, role="base"), **(adapters if is_adapted else {})}


def pretrained_reads(wildcards):
    return "terms" if wildcards.system.startswith("adapted") else "source"


def system_files(wildcards):
    system = System.parse(wildcards.system)
    if system.base in PRETRAINED_BASES:
        return pretrained_files(wildcards)
    return model_files(wildcards, system)


def model_settings(system):
    unused = None if system.uses_mslevt else {"decoding": {"ordering", "rounds"}}
    chosen = settings("text", "decoding", without=unused)
    variation = {"beam": system.beam, "ordering": system.ordering}
    chosen["decoding"].update({key: value for key, value in variation.items() if value})
    return chosen


def exported_system():
    base = "leca+mslevt" if experiment.mslevt.regimes else "leca+search"
    return System(base, ensemble=True)


def repair_trials():
    """The system that stands for each repair on dev. A lone repair needs no trial."""
    suffix = "_ensemble" if experiment.leca.ensemble > 1 else ""
    repairs = ["search", "mslevt"] if experiment.mslevt.regimes else []
    return {repair: f"leca+{repair}{suffix}" for repair in repairs}


def pretrained_decoding(wildcards):
    decoding = experiment.pretrained.decoding
    return decoding.model_dump() | {"beam": System.parse(wildcards.system).beam or decoding.beam}
