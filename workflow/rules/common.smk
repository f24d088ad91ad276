# Paths and helpers that the rules share.

import re
from functools import reduce

from termweave.config.post_editing import PostEditingExperiment
from termweave.config.pretrained import for_direction
from termweave.jobs import contents, sizing
from termweave.model_folder import is_endpoint

ENV = f"{workflow.basedir}/envs/termweave.yaml"
# Snakemake lowers this to the cores there are. Decoding jobs are many, and run side by side.
TRAINING_THREADS = 8
DATA_THREADS = 8
DECODING_THREADS = 1
POST_EDITING = isinstance(experiment, PostEditingExperiment)
CORPUS_MB = sizing.corpus_megabytes(experiment)
PRETRAINED_MB = 16_000  # enough to fine-tune a Transformer big
CHAT_MB = 32_000  # enough for a model of 12 billion weights
SPLITS = ("train", "dev", "test")

RESULTS = f"results/{experiment.name}"
RAW = f"{RESULTS}/corpus/raw/{{split}}.tsv"
CORPUS = f"{RESULTS}/corpus/{{split}}.{{lang}}"
FILTER_REPORT = f"{RESULTS}/corpus/filters.tsv"
WORDS = f"{RESULTS}/words/{{split}}.{{lang}}"
SUBWORDS = f"{RESULTS}/subwords.model"
HOUSE_TABLE = f"{RESULTS}/house.tsv"
VECTORS = f"{RESULTS}/vectors/{{lang}}.safetensors"

DIRECTION = f"{RESULTS}/{{direction}}"
SOURCE = f"{DIRECTION}/{{split}}.src"
REFERENCE = f"{DIRECTION}/{{split}}.ref"
TERMS = f"{DIRECTION}/{{split}}.dic"
ENCODED = f"{DIRECTION}/encoded/{{split}}"
ALIGNED = f"{DIRECTION}/aligned/{{split}}"
LECA = f"{DIRECTION}/leca/{{member}}.safetensors"
SHARD = f"{DIRECTION}/shards/{{split}}-{{shard}}-of-{{shards}}"
DISTILLED = f"{DIRECTION}/distilled/{{split}}"
MSLEVT = f"{DIRECTION}/mslevt/{{regime}}.safetensors"
TUNING = f"{DIRECTION}/mslevt/{{regime}}.tuning.json"
TRANSLATION = f"{DIRECTION}/translations/{{system}}.{{split}}.txt"
DETAILS = f"{DIRECTION}/details/{{system}}.{{split}}.jsonl"
META = f"{DIRECTION}/details/{{system}}.{{split}}.json"
MODEL = f"{DIRECTION}/model"
BASE = f"{DIRECTION}/bases/{{role}}.json"
# Never a rule's output: Snakemake deletes those before a retry, and checkpoints must outlive it.
TRAINING = f"{DIRECTION}/training/{{model}}"


wildcard_constraints:
    direction="|".join(experiment.directions),
    lang="|".join(experiment.languages),
    split="train|dev|test|all",
    system=r"[^./]+",
    regime=r"[a-z+-]+",
    member=r"\d+",
    shard=r"\d+",
    shards=r"\d+",


def fill(pattern, **values):
    """The pattern with some of its wildcards filled in."""
    return re.sub(r"{(\w+)}", lambda m: str(values.get(m[1], m[0])), pattern)


def source_lang(wildcards):
    return wildcards.direction.split("-")[0]


def target_lang(wildcards):
    return wildcards.direction.split("-")[1]


def source_side(pattern, **values):
    return lambda w: fill(pattern, **{**w, "lang": source_lang(w), **values})


def target_side(pattern, **values):
    return lambda w: fill(pattern, **{**w, "lang": target_lang(w), **values})


def by_content(files, output):
    """The user's files as a job's input: they rerun it if their content has changed, and only then."""

    def inputs(wildcards):
        found = files(wildcards) or []
        paths = [found] if isinstance(found, str) else list(found)
        if contents.is_current(paths, fill(output, **wildcards)):
            return ancient(found)
        # A dry run goes on without a licensed corpus. A real run stops before its first job.
        return [] if startup.lacks_aspec(experiment) else found

    return inputs


def log_file(name, job="all"):
    return f"{RESULTS}/logs/{name}/{job}.log"


def benchmark_file(name, job="all"):
    return f"{RESULTS}/benchmarks/{name}/{job}.tsv"


def settings(*names, without=None):
    """Parts of the config as plain data, in which Snakemake can see a change."""
    plain = experiment.model_dump(mode="json", exclude=without)
    paths = [name.split(".") for name in names]
    return {path[-1]: reduce(dict.get, path, plain) for path in paths}


def memory(base_mb, per_corpus_mb=0):
    amount = base_mb + per_corpus_mb * CORPUS_MB
    return lambda wildcards, attempt: sizing.for_attempt(amount, attempt)


def minutes(base, per_corpus_gb=0):
    amount = base + per_corpus_gb * CORPUS_MB / 1000
    return lambda wildcards, attempt: sizing.for_attempt(amount, attempt)


def network_names(direction):
    if POST_EDITING:
        members = range(for_direction(experiment.ensemble, direction))
        return [f"{recipe}-{member}" for recipe in RECIPES for member in members]
    lecas = [f"leca-{member}" for member in range(experiment.leca.ensemble)]
    return [*lecas, *(f"mslevt-{regime}" for regime in experiment.mslevt.regimes), "adapters"]


def curves():
    return {
        f"{direction} {model}": fill(f"{TRAINING}/curve.tsv", direction=direction, model=model)
        for direction in experiment.directions
        for model in network_names(direction)
    }


def scored(pattern, halves=False):
    """The pattern for every system and split that is scored."""
    rows = []
    for direction in experiment.directions:
        if POST_EDITING:
            systems, splits = experiment.systems, experiment.splits(direction)
            splits += ["dev-held-out"] * halves
        else:
            systems = [*experiment.systems, *experiment.baselines.systems, *experiment.outputs]
            splits = experiment.splits
        rows += expand(pattern, direction=direction, split=splits, system=systems)
    return list(dict.fromkeys(rows))


def whole_split(pattern, **values):
    """Half of dev is scored from dev's files."""
    return lambda w: fill(pattern, **{**w, "split": w.split.partition("-")[0], **values})


def base_name(wildcards):
    if wildcards.role == "chat":
        return experiment.chat.model
    if wildcards.role == "second":
        return for_direction(experiment.second.model, wildcards.direction)
    base = experiment.base if POST_EDITING else experiment.pretrained.base
    return for_direction(base, wildcards.direction)


def fine_tuning(training):
    return training.model_dump(exclude_defaults=True) | training.model_dump(include={"bottleneck"})


def final_files():
    if not POST_EDITING:
        only_chats = all(system.startswith("chat") for system in experiment.systems)
        return [] if only_chats else [MODEL]
    folders = [fill(EDITOR_FOLDER, editor=editor) for editor in experiment.editors]
    return [MODEL, *folders, STATISTICS, EDIT_TABLE]
