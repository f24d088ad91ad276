# From the user's files to text that the networks can train on.


rule download_wheel:
    """Fetch a wheel for its catalogues. Local, as compute nodes may have no network."""
    output:
        WHEEL,
    log:
        log_file("download_wheel", "{package}-{version}"),
    benchmark:
        benchmark_file("download_wheel", "{package}-{version}")
    wildcard_constraints:
        version=r"[^-/]+",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(15),
    script:
        "../scripts/download_wheel.py"


rule read_corpus:
    """Bring a split into one form, whatever its format."""
    input:
        by_content(lambda w: source_files(raw_sources(w)), RAW),
    output:
        RAW,
    log:
        log_file("read_corpus", "{split}"),
    benchmark:
        benchmark_file("read_corpus", "{split}")
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10, 20),
    params:
        sources=raw_sources,
        languages=experiment.languages,
        aspec=bool(experiment.corpus.aspec),
    script:
        "../scripts/read_corpus.py"


rule set_aside:
    """Write dev or test as parallel text: the user's own, or pairs held out of train."""
    input:
        lambda w: fill(RAW, split=w.split if raw_sources(w) else "train"),
    output:
        both_sides(CORPUS),
    log:
        log_file("set_aside", "{split}"),
    benchmark:
        benchmark_file("set_aside", "{split}")
    wildcard_constraints:
        split="dev|test",
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10, 10),
    params:
        languages=experiment.languages,
        settings=hold_out_settings,
    script:
        "../scripts/set_aside.py"


rule filter_corpus:
    """Drop the pairs that would harm training or flatter the scores, and count them."""
    input:
        corpus=fill(RAW, split="train"),
        held_out=expand(CORPUS, split=["dev", "test"], lang=experiment.languages),
    output:
        sides=both_sides(CORPUS, split="train"),
        report=FILTER_REPORT,
    log:
        log_file("filter_corpus"),
    benchmark:
        benchmark_file("filter_corpus")
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000, 0.5),
        runtime=minutes(10, 20),
    params:
        languages=experiment.languages,
        settings=settings("filter"),
    script:
        "../scripts/filter_corpus.py"


rule filter_for_fasttext:
    """The same without `filter.best`, since fastText learns from all the text."""
    input:
        corpus=fill(RAW, split="train"),
        held_out=expand(CORPUS, split=["dev", "test"], lang=experiment.languages),
    output:
        sides=both_sides(CORPUS, split="all"),
        report=f"{RESULTS}/corpus/filters-all.tsv",
    log:
        log_file("filter_for_fasttext"),
    benchmark:
        benchmark_file("filter_for_fasttext")
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000, 0.5),
        runtime=minutes(10, 20),
    params:
        languages=experiment.languages,
        settings=settings("filter", without={"filter": {"best"}}),
    script:
        "../scripts/filter_corpus.py"


rule segment:
    """Find the word boundaries: MeCab's for Japanese, Moses's for other languages."""
    input:
        CORPUS,
    output:
        WORDS,
    log:
        log_file("segment", "{split}.{lang}"),
    benchmark:
        benchmark_file("segment", "{split}.{lang}")
    conda:
        ENV
    threads: DATA_THREADS
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10, 90),
    params:
        settings=settings("text"),
    script:
        "../scripts/segment.py"


rule train_subwords:
    """Learn one SentencePiece model for both languages."""
    input:
        both_sides(WORDS, split="train"),
    output:
        SUBWORDS,
    log:
        log_file("train_subwords"),
    benchmark:
        benchmark_file("train_subwords")
    conda:
        ENV
    threads: DATA_THREADS
    resources:
        mem_mb=memory(1500, 1),
        runtime=minutes(10, 40),
    params:
        settings=settings("subwords"),
    script:
        "../scripts/train_subwords.py"


rule encode:
    """Turn a direction's words into arrays of subword ids."""
    input:
        source=source_side(WORDS),
        target=target_side(WORDS),
        subwords=SUBWORDS,
    output:
        directory(ENCODED),
    log:
        log_file("encode", "{direction}.{split}"),
    benchmark:
        benchmark_file("encode", "{direction}.{split}")
    conda:
        ENV
    threads: DATA_THREADS
    resources:
        mem_mb=memory(1500, 0.5),
        runtime=minutes(10, 60),
    script:
        "../scripts/encode.py"


rule list_terms:
    """Write a direction's dev or test set with its required terms."""
    input:
        source=source_side(CORPUS),
        reference=target_side(CORPUS),
        terms=by_content(lambda w: term_file(experiment.terms, w.split, target_lang(w)), SOURCE),
    output:
        source=SOURCE,
        reference=REFERENCE,
        terms=TERMS,
    log:
        log_file("list_terms", "{direction}.{split}"),
    benchmark:
        benchmark_file("list_terms", "{direction}.{split}")
    wildcard_constraints:
        split="dev|test",
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(10),
    params:
        settings=settings("terms", "text"),
    script:
        "../scripts/list_terms.py"
