# Automatic post-editing: from triplets to a post-editor that does no harm.

from termweave.config.post_editing import RECIPES, UNTRAINED, EditingSystem

DRAFT = f"{DIRECTION}/{{split}}.mt"
SECOND = f"{DIRECTION}/{{split}}.mt2"
EDITOR = f"{DIRECTION}/editors/{{recipe}}-{{member}}.safetensors"
PROPOSALS = f"{DIRECTION}/proposals/{{editor}}.{{split}}.jsonl"
MARGIN = f"{DIRECTION}/margins/{{editor}}.json"
EDITOR_FOLDER = f"{DIRECTION}/model-{{editor}}"
STATISTICS = f"{DIRECTION}/statistics.tsv"
EDIT_TABLE = f"{DIRECTION}/edits.tsv"
TOKENIZE = "none" if experiment.tokenised else None
# What `termweave post-edit` can run with a source and a draft alone.
EXPORTABLE = [name for name in ("adapters", "finetuned") if name in experiment.systems]


wildcard_constraints:
    recipe="|".join(map(re.escape, RECIPES)),
    editor=r"[^./]+",


rule read_triplets:
    """Check that the three files of a split are parallel, and copy them."""
    input:
        by_content(lambda w: triplet_files(w, "src", "mt", "pe"), SOURCE),
    output:
        SOURCE,
        DRAFT,
        REFERENCE,
    log:
        log_file("read_triplets", "{direction}.{split}"),
    benchmark:
        benchmark_file("read_triplets", "{direction}.{split}")
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(500, 4),
        runtime=minutes(15),
    script:
        "../scripts/read_triplets.py"


rule read_second:
    """Check the user's second translation against the sources, and copy it."""
    input:
        by_content(lambda w: triplet_files(w, "src", "mt2"), SECOND),
    output:
        SECOND,
    log:
        log_file("read_second", "{direction}.{split}"),
    benchmark:
        benchmark_file("read_second", "{direction}.{split}")
    wildcard_constraints:
        direction=directions_with(second_model=False),
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(500, 4),
        runtime=minutes(15),
    script:
        "../scripts/read_triplets.py"


rule translate_again:
    """Make the second translation with another pretrained model."""
    input:
        base=fill(BASE, role="second"),
        source=SOURCE,
        draft=DRAFT,
    output:
        SECOND,
    log:
        log_file("translate_again", "{direction}.{split}"),
    benchmark:
        benchmark_file("translate_again", "{direction}.{split}")
    wildcard_constraints:
        direction=directions_with(second_model=True),
    conda:
        ENV
    threads: TRAINING_THREADS
    resources:
        gpu=1,
        mem_mb=memory(PRETRAINED_MB, 4),
        runtime=minutes(120, 2400),
    params:
        reads="source",
        placeholders=experiment.placeholders,
        decoding={"beam": experiment.second.beam},
        tokenised=experiment.tokenised,
    script:
        "../scripts/translate_again.py"


rule describe_triplets:
    """Count the training set, as the paper's table 1 does."""
    input:
        source=fill(SOURCE, split="train"),
        draft=fill(DRAFT, split="train"),
        reference=fill(REFERENCE, split="train"),
    output:
        STATISTICS,
    log:
        log_file("describe_triplets", "{direction}"),
    benchmark:
        benchmark_file("describe_triplets", "{direction}")
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000, 20),
        runtime=minutes(15, 600),
    params:
        tokenize=TOKENIZE,
    script:
        "../scripts/describe_triplets.py"


rule train_editor:
    """Fine-tune one post-editor, or go on from its checkpoint."""
    input:
        base=fill(BASE, role="base"),
        train=lambda w: editor_texts(w.recipe, "train", REFERENCE),
        dev=lambda w: editor_texts(w.recipe, "dev", REFERENCE),
    output:
        EDITOR,
    log:
        log_file("train_editor", "{direction}.{recipe}-{member}"),
    benchmark:
        benchmark_file("train_editor", "{direction}.{recipe}-{member}")
    conda:
        ENV
    threads: TRAINING_THREADS
    resources:
        gpu=1,
        mem_mb=memory(PRETRAINED_MB, 4),
        runtime=minutes(120, 2400),
    params:
        reads=lambda w: editor_reads(w.recipe),
        placeholders=experiment.placeholders,
        training=lambda w: fine_tuning(getattr(experiment, EditingSystem.parse(w.recipe).method)),
        workdir=fill(TRAINING, model="{recipe}-{member}"),
    script:
        "../scripts/fine_tune.py"


rule propose_edits:
    """Rewrite each draft, and weigh every edit against leaving the draft alone."""
    input:
        base=fill(BASE, role="base"),
        weights=editor_weights,
        texts=lambda w: editor_texts(w.editor, w.split),
    output:
        PROPOSALS,
    log:
        log_file("propose_edits", "{direction}.{editor}.{split}"),
    benchmark:
        benchmark_file("propose_edits", "{direction}.{editor}.{split}")
    conda:
        ENV
    threads: DECODING_THREADS
    resources:
        gpu=1,
        mem_mb=memory(PRETRAINED_MB),
        runtime=minutes(60),
    params:
        reads=lambda w: editor_reads(w.editor),
        placeholders=experiment.placeholders,
        decoding=experiment.decoding.model_dump(),
    script:
        "../scripts/propose_edits.py"


rule tune_margin:
    """Choose, on the first half of dev, by how much an edit must win."""
    input:
        proposals=fill(PROPOSALS, split="dev"),
        reference=fill(REFERENCE, split="dev"),
    output:
        MARGIN,
    log:
        log_file("tune_margin", "{direction}.{editor}"),
    benchmark:
        benchmark_file("tune_margin", "{direction}.{editor}")
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(15),
    params:
        tokenize=TOKENIZE,
        placeholders=experiment.placeholders,
    script:
        "../scripts/tune_margin.py"


rule apply_edits:
    """Post-edit a split with one system, as `termweave post-edit` does."""
    input:
        unpack(system_inputs),
        base=fill(BASE, role="base"),
    output:
        TRANSLATION,
        DETAILS,
        META,
    log:
        log_file("apply_edits", "{direction}.{system}.{split}"),
    benchmark:
        benchmark_file("apply_edits", "{direction}.{system}.{split}")
    wildcard_constraints:
        system=r"(finetuned|adapters)[^./]*",
    conda:
        ENV
    threads: DECODING_THREADS
    resources:
        gpu=1,
        mem_mb=memory(PRETRAINED_MB),
        runtime=minutes(60),
    params:
        reads=lambda w: editor_reads(w.system),
        placeholders=experiment.placeholders,
        decoding=experiment.decoding.model_dump(),
    script:
        "../scripts/apply_edits.py"


rule copy_drafts:
    """Write the draft or the second translation, unedited, as a system's output."""
    input:
        text=lambda w: DRAFT if w.system == "draft" else SECOND,
        draft=DRAFT,
    output:
        TRANSLATION,
        DETAILS,
        META,
    log:
        log_file("copy_drafts", "{direction}.{system}.{split}"),
    benchmark:
        benchmark_file("copy_drafts", "{direction}.{system}.{split}")
    wildcard_constraints:
        system="|".join(UNTRAINED),
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(15),
    script:
        "../scripts/copy_drafts.py"


rule analyse_edits:
    """Count dev's edits by kind, with how many each system mended and broke."""
    input:
        source=fill(SOURCE, split="dev"),
        draft=fill(DRAFT, split="dev"),
        reference=fill(REFERENCE, split="dev"),
        translations=[fill(TRANSLATION, system=s, split="dev") for s in experiment.systems],
        glossary=by_content(lambda w: fill(experiment.glossary or "", **w), EDIT_TABLE),
        labels=by_content(lambda w: fill(experiment.labels or "", **w), EDIT_TABLE),
    output:
        EDIT_TABLE,
    log:
        log_file("analyse_edits", "{direction}"),
    benchmark:
        benchmark_file("analyse_edits", "{direction}")
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(15),
    params:
        tokenize=TOKENIZE,
        systems=experiment.systems,
    script:
        "../scripts/analyse_edits.py"


rule export_editor:
    """Write a post-editor's model folder, with its margin."""
    input:
        base=fill(BASE, role="base"),
        weights=editor_weights,
        margin=MARGIN,
    output:
        directory(EDITOR_FOLDER),
    log:
        log_file("export_editor", "{direction}.{editor}"),
    benchmark:
        benchmark_file("export_editor", "{direction}.{editor}")
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(15),
    params:
        reads=lambda w: editor_reads(w.editor),
        placeholders=experiment.placeholders,
        decoding=experiment.decoding.model_dump(),
    script:
        "../scripts/export_pretrained.py"


rule choose_editor:
    """Export the single system with the best TER on dev that needs no second translation."""
    input:
        folders=[fill(EDITOR_FOLDER, editor=name) for name in EXPORTABLE],
        translations=[fill(TRANSLATION, system=name, split="dev") for name in EXPORTABLE],
        reference=fill(REFERENCE, split="dev"),
    output:
        directory(MODEL),
    log:
        log_file("choose_editor", "{direction}"),
    benchmark:
        benchmark_file("choose_editor", "{direction}")
    localrule: True
    conda:
        ENV
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(15),
    params:
        tokenize=TOKENIZE,
    script:
        "../scripts/choose_editor.py"
