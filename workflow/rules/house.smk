# Word alignment, and the test with house wordings: terms that a model would not choose.

HOUSE_SET = f"{DIRECTION}/{{split}}.house.jsonl"
HOUSE_DETAILS = f"{DIRECTION}/house/{{system}}.{{split}}.jsonl"
HOUSE_SCORE = f"{DIRECTION}/house/{{system}}.{{split}}.json"


rule align:
    """Find which words translate each other, with a model fitted on the training set."""
    input:
        source=lambda w: [source_side(WORDS, split=split)(w) for split in SPLITS],
        target=lambda w: [target_side(WORDS, split=split)(w) for split in SPLITS],
    output:
        [directory(fill(ALIGNED, split=split)) for split in SPLITS],
    log:
        log_file("align", "{direction}"),
    benchmark:
        benchmark_file("align", "{direction}")
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(2500),
        runtime=minutes(10, 90),
    script:
        "../scripts/align.py"


rule list_house_terms:
    """Draw terms with source sides from dev or test, and swap one wording in each sentence."""
    input:
        source=source_side(WORDS),
        target=target_side(WORDS),
        aligned=ALIGNED,
    output:
        HOUSE_SET,
    log:
        log_file("list_house_terms", "{direction}.{split}"),
    benchmark:
        benchmark_file("list_house_terms", "{direction}.{split}")
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(10),
    script:
        "../scripts/list_house_terms.py"


rule score_house:
    """Translate with the usual wordings and with the house wordings, and score both."""
    input:
        unpack(system_files),
        house_set=HOUSE_SET,
    output:
        details=HOUSE_DETAILS,
        scores=HOUSE_SCORE,
    log:
        log_file("score_house", "{direction}.{system}.{split}"),
    benchmark:
        benchmark_file("score_house", "{direction}.{system}.{split}")
    wildcard_constraints:
        system=r"(?!chat)[^./]+",
    conda:
        ENV
    threads: DECODING_THREADS
    resources:
        gpu=1,
        jobs_per_gpu=1 if experiment.pretrained.base else JOBS_PER_GPU,
        mem_mb=(
            memory(PRETRAINED_MB)
            if experiment.pretrained.base
            else network_memory(experiment.leca.shape)
        ),
        runtime=minutes(120),
    params:
        settings=lambda w: model_settings(System.parse(w.system)),
        reads=pretrained_reads,
        placeholders=experiment.text.placeholders,
        decoding=pretrained_decoding,
    script:
        "../scripts/score_house.py"


rule gather_house_scores:
    """Gather the rows of test, or else of dev, into one table."""
    input:
        expand(
            HOUSE_SCORE,
            direction=experiment.directions,
            system=experiment.systems,
            split=max(experiment.splits),
        ),
    output:
        HOUSE_TABLE,
    log:
        log_file("gather_house_scores"),
    benchmark:
        benchmark_file("gather_house_scores")
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    script:
        "../scripts/gather_house_scores.py"
