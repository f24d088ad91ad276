# A chat model as a system: with the prompt alone, or with the guarantee.


def chat_files(wildcards):
    is_local = not is_endpoint(experiment.chat.model)
    return {"chat": fill(BASE, role="chat")} if is_local else {}


def chat_settings(wildcards):
    return experiment.chat.model_dump() | {
        "placeholders": experiment.text.placeholders,
        "beam": System.parse(wildcards.system).beam,
    }


rule translate_chat:
    """Translate with the chat model, here or behind its endpoint."""
    input:
        unpack(chat_files),
        prompt=by_content(lambda w: experiment.chat.prompt, TRANSLATION),
        source=SOURCE,
        terms=TERMS,
    output:
        TRANSLATION,
        DETAILS,
        META,
    log:
        log_file("translate_chat", "{direction}.{system}.{split}"),
    benchmark:
        benchmark_file("translate_chat", "{direction}.{system}.{split}")
    wildcard_constraints:
        system=r"chat([_+][^./]*)?",
    conda:
        ENV
    threads: TRAINING_THREADS
    resources:
        gpu=int(not is_endpoint(experiment.chat.model)),
        mem_mb=memory(CHAT_MB),
        runtime=minutes(240),
    params:
        chat=chat_settings,
    script:
        "../scripts/translate_chat.py"


rule score_house_chat:
    """Score the chat model on the house wordings."""
    input:
        unpack(chat_files),
        prompt=by_content(lambda w: experiment.chat.prompt, HOUSE_DETAILS),
        house_set=HOUSE_SET,
    output:
        details=HOUSE_DETAILS,
        scores=HOUSE_SCORE,
    log:
        log_file("score_house_chat", "{direction}.{system}.{split}"),
    benchmark:
        benchmark_file("score_house_chat", "{direction}.{system}.{split}")
    wildcard_constraints:
        system=r"chat([_+][^./]*)?",
    conda:
        ENV
    threads: TRAINING_THREADS
    resources:
        gpu=int(not is_endpoint(experiment.chat.model)),
        mem_mb=memory(CHAT_MB),
        runtime=minutes(480),
    params:
        chat=chat_settings,
    script:
        "../scripts/score_house.py"
