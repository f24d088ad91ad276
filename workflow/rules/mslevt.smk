# MSLevT, which repairs a draft that misses a term, and the data it learns from.


rule train_fasttext:
    """Learn the word vectors by which terms are ordered, from all the training text."""
    input:
        fill(WORDS, split="all" if experiment.filter.best else "train"),
    output:
        VECTORS,
    log:
        log_file("train_fasttext", "{lang}"),
    benchmark:
        benchmark_file("train_fasttext", "{lang}")
    conda:
        ENV
    threads: TRAINING_THREADS
    resources:
        mem_mb=memory(2000 + sizing.fasttext_megabytes(experiment.fasttext), 3),
        runtime=minutes(15, 240),
    params:
        settings=settings("fasttext"),
    script:
        "../scripts/train_fasttext.py"


rule distil:
    """Translate one shard of the corpus with LeCA, for MSLevT's drafts and targets."""
    input:
        corpus=ENCODED,
        leca=fill(LECA, member=0),
        subwords=SUBWORDS,
        vectors=target_side(VECTORS),
    output:
        temp(directory(SHARD)),
    log:
        log_file("distil", "{direction}.{split}-{shard}-of-{shards}"),
    benchmark:
        benchmark_file("distil", "{direction}.{split}-{shard}-of-{shards}")
    conda:
        ENV
    threads: TRAINING_THREADS if experiment.distil.shards == 1 else DECODING_THREADS
    resources:
        gpu=1,
        jobs_per_gpu=JOBS_PER_GPU,
        mem_mb=network_memory(experiment.leca.shape, 2),
        runtime=minutes(30, 2400 / experiment.distil.shards),
    params:
        settings=settings("leca.terms", "distil.beam", "distil.sentences"),
    script:
        "../scripts/distil.py"


rule merge_shards:
    """Join the distilled shards, in the corpus's order."""
    input:
        shards_of,
    output:
        directory(DISTILLED),
    log:
        log_file("merge_shards", "{direction}.{split}"),
    benchmark:
        benchmark_file("merge_shards", "{direction}.{split}")
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1500, 1),
        runtime=minutes(10, 20),
    script:
        "../scripts/merge_shards.py"


rule train_mslevt:
    """Train MSLevT in one regime, or go on from its checkpoint."""
    input:
        train=fill(DISTILLED, split="train"),
        dev=fill(DISTILLED, split="dev"),
        leca=fill(LECA, member=0),
        subwords=SUBWORDS,
    output:
        MSLEVT,
    log:
        log_file("train_mslevt", "{direction}.{regime}"),
    benchmark:
        benchmark_file("train_mslevt", "{direction}.{regime}")
    conda:
        ENV
    threads: TRAINING_THREADS
    resources:
        gpu=1,
        mem_mb=network_memory(experiment.mslevt.shape or experiment.leca.shape, 3),
        runtime=minutes(60, 720),
    params:
        workdir=fill(TRAINING, model="mslevt-{regime}"),
        settings=training_settings("mslevt", apart_from="regimes"),
    script:
        "../scripts/train_mslevt.py"


rule tune_mslevt:
    """Choose the penalty on inserting nothing, on dev."""
    input:
        unpack(lambda w: model_files(w, System("mslevt", regime=w.regime), False)),
        source=fill(SOURCE, split="dev"),
        reference=fill(REFERENCE, split="dev"),
        terms=fill(TERMS, split="dev"),
    output:
        TUNING,
    log:
        log_file("tune_mslevt", "{direction}.{regime}"),
    benchmark:
        benchmark_file("tune_mslevt", "{direction}.{regime}")
    conda:
        ENV
    threads: DECODING_THREADS
    resources:
        gpu=1,
        jobs_per_gpu=JOBS_PER_GPU,
        mem_mb=network_memory(experiment.leca.shape),
        runtime=minutes(60),
    params:
        settings=model_settings(System("mslevt")),
    script:
        "../scripts/tune_mslevt.py"
