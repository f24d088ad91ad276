# Terms with a pretrained translator: forced into it, or taught to it through adapters.

ADAPTERS = f"{DIRECTION}/adapters.safetensors"


rule train_adapters:
    """Teach the translator to read terms after the source, or go on from its checkpoint."""
    input:
        base=fill(BASE, role="base"),
        train=lambda w: [side(CORPUS, split="train")(w) for side in (source_side, target_side)],
        dev=lambda w: [side(CORPUS, split="dev")(w) for side in (source_side, target_side)],
        aligned=alignments("pretrained", "train"),
    output:
        ADAPTERS,
    log:
        log_file("train_adapters", "{direction}"),
    benchmark:
        benchmark_file("train_adapters", "{direction}")
    conda:
        ENV
    threads: TRAINING_THREADS
    resources:
        gpu=1,
        mem_mb=memory(PRETRAINED_MB, 4),
        runtime=minutes(120, 2400),
    params:
        reads="terms",
        placeholders=experiment.text.placeholders,
        training=fine_tuning(experiment.pretrained.adapters),
        workdir=fill(TRAINING, model="adapters"),
    script:
        "../scripts/fine_tune.py"


rule translate_pretrained:
    """Translate with the base model or the adapted one, freely or with term search."""
    input:
        unpack(pretrained_files),
        source=SOURCE,
        terms=TERMS,
    output:
        TRANSLATION,
        DETAILS,
        META,
    log:
        log_file("translate_pretrained", "{direction}.{system}.{split}"),
    benchmark:
        benchmark_file("translate_pretrained", "{direction}.{system}.{split}")
    wildcard_constraints:
        system=r"(pretrained|adapted)([_+][^./]*)?",
    conda:
        ENV
    threads: DECODING_THREADS
    resources:
        gpu=1,
        mem_mb=memory(PRETRAINED_MB),
        runtime=minutes(60),
    params:
        reads=pretrained_reads,
        placeholders=experiment.text.placeholders,
        decoding=pretrained_decoding,
    script:
        "../scripts/translate_pretrained.py"


rule export_adapters:
    """Write the model folder: the adapters, and the base model's name and revision."""
    input:
        base=fill(BASE, role="base"),
        weights=[ADAPTERS],
        aligned=alignments("pretrained", "train"),
    output:
        directory(MODEL),
    log:
        log_file("export_adapters", "{direction}"),
    benchmark:
        benchmark_file("export_adapters", "{direction}")
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(15),
    params:
        reads="terms",
        placeholders=experiment.text.placeholders,
        decoding=experiment.pretrained.decoding.model_dump(),
    script:
        "../scripts/export_pretrained.py"


ruleorder: export_adapters > export_model
