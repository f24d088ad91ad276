# Scoring every system, and the page that shows the results.

AMFM = f"{RESULTS}/amfm/{{lang}}.npz"
SCORE = f"{DIRECTION}/scores/{{system}}.{{split}}.json"
SCORE_TABLE = f"{RESULTS}/scores.tsv"


rule fit_amfm:
    """Fit AMFM's two models on the training text of one language."""
    input:
        fill(CORPUS, split="train"),
    output:
        AMFM,
    log:
        log_file("fit_amfm", "{lang}"),
    benchmark:
        benchmark_file("fit_amfm", "{lang}")
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(10),
    script:
        "../scripts/fit_amfm.py"


rule score:
    """Score one system on one split. The bootstrap compares it with the first system."""
    input:
        **({} if POST_EDITING else {"terms": TERMS, "amfm": target_side(AMFM)}),
        translation=whole_split(TRANSLATION),
        details=whole_split(DETAILS),
        meta=whole_split(META),
        reference=whole_split(REFERENCE),
        baseline=whole_split(TRANSLATION, system=experiment.systems[0]),
    output:
        SCORE,
    log:
        log_file("score", "{direction}.{system}.{split}"),
    benchmark:
        benchmark_file("score", "{direction}.{system}.{split}")
    wildcard_constraints:
        split="dev|test|dev-held-out",
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(15),
    params:
        language=target_lang,
        tokenize=TOKENIZE if POST_EDITING else None,
    script:
        "../scripts/score.py"


rule gather_scores:
    """Gather the rows into one table."""
    input:
        scored(SCORE, halves=True),
    output:
        report(SCORE_TABLE, caption="../report/scores.rst", category="Results"),
    log:
        log_file("gather_scores"),
    benchmark:
        benchmark_file("gather_scores")
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(5),
    script:
        "../scripts/gather_scores.py"


rule write_report:
    """Show the results on one self-contained page."""
    input:
        SCORE_TABLE,
        scored([SOURCE, REFERENCE, DETAILS]),
        [] if POST_EDITING else HOUSE_TABLE,
        filters=[] if POST_EDITING else FILTER_REPORT,
    output:
        report(f"{RESULTS}/report.html", caption="../report/report.rst", category="Results"),
    log:
        log_file("write_report"),
    benchmark:
        benchmark_file("write_report")
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(15),
    params:
        curves=curves(),
    script:
        "../scripts/write_report.py"
