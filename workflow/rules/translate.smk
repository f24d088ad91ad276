# Translating dev and test, and exporting the model.


rule translate:
    """Draft, check, repair and normalise, as the system's name says."""
    input:
        unpack(lambda w: model_files(w, System.parse(w.system))),
        source=SOURCE,
        terms=TERMS,
    output:
        translation=TRANSLATION,
        details=DETAILS,
        meta=META,
    log:
        log_file("translate", "{direction}.{system}.{split}"),
    benchmark:
        benchmark_file("translate", "{direction}.{system}.{split}")
    wildcard_constraints:
        system=r"(leca|mslevt)([_+][^./]*)?",
    conda:
        ENV
    threads: DECODING_THREADS
    resources:
        gpu=1,
        jobs_per_gpu=JOBS_PER_GPU,
        mem_mb=network_memory(experiment.leca.shape),
        runtime=minutes(60),
    params:
        settings=lambda w: model_settings(System.parse(w.system)),
    script:
        "../scripts/translate.py"


rule export_model:
    """Gather all that translating needs. The repair with the best FS on dev is the default."""
    input:
        unpack(lambda w: model_files(w, exported_system())),
        trials=[fill(TRANSLATION, system=s, split="dev") for s in repair_trials().values()],
        reference=fill(REFERENCE, split="dev"),
        terms=fill(TERMS, split="dev"),
    output:
        directory(MODEL),
    log:
        log_file("export_model", "{direction}"),
    benchmark:
        benchmark_file("export_model", "{direction}")
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(15),
    params:
        repairs=list(repair_trials()),
        settings=model_settings(exported_system()),
    script:
        "../scripts/export_model.py"
