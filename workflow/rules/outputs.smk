# Translations that another system made, which are scored beside ours.


rule copy_outputs:
    """Check another system's translations against the sources, and copy them."""
    input:
        translation=by_content(
            lambda w: experiment.output_file(w.system, w.direction, w.split), TRANSLATION
        ),
        source=SOURCE,
        terms=TERMS,
    output:
        TRANSLATION,
        DETAILS,
        META,
    log:
        log_file("copy_outputs", "{direction}.{system}.{split}"),
    benchmark:
        benchmark_file("copy_outputs", "{direction}.{system}.{split}")
    wildcard_constraints:
        system="|".join(map(re.escape, experiment.outputs)),
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10),
    params:
        language=target_lang,
    script:
        "../scripts/copy_outputs.py"
