# LeCA, which drafts every translation.


rule train_leca:
    """Train one member of the ensemble, or go on from its checkpoint."""
    input:
        train=fill(ENCODED, split="train"),
        dev=fill(ENCODED, split="dev"),
        subwords=SUBWORDS,
        aligned=alignments("leca", "train", "dev"),
    output:
        LECA,
    log:
        log_file("train_leca", "{direction}.{member}"),
    benchmark:
        benchmark_file("train_leca", "{direction}.{member}")
    conda:
        ENV
    threads: TRAINING_THREADS
    resources:
        gpu=1,
        mem_mb=network_memory(experiment.leca.shape, 2),
        runtime=minutes(60, 720),
    params:
        workdir=fill(TRAINING, model="leca-{member}"),
        settings=training_settings("leca", apart_from="ensemble"),
    script:
        "../scripts/train_leca.py"
