"""What `translate` and `post-edit` share: load the model once, and run each input through it."""

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from termweave.allocator import reuse_freed_memory
from termweave.cli import EXIT_ERROR, print_error
from termweave.cli.batches import BatchTranslator
from termweave.cli.catalogue_io import translate_catalogue
from termweave.cli.inputs import Job, plan_jobs
from termweave.cli.line_io import translate_lines
from termweave.cli.options import model_options
from termweave.errors import InputError
from termweave.glossary import Glossary
from termweave.memory import Memory

if TYPE_CHECKING:
    from termweave.translator import Translator


def translate_inputs(args: argparse.Namespace, from_drafts: bool) -> int:
    """Translate or post-edit every input, also after a bad one, and return the exit status."""
    jobs, translator = plan_jobs(args, from_drafts), load_translator(args)
    translator.check_drafts(from_drafts + bool(args.second_draft))
    languages = translator.source_lang, translator.target_lang
    glossary = Glossary.load(args.glossary, *languages) if args.glossary else None
    memory = Memory.load(args.tm, *languages) if args.tm else None
    batches = partial(BatchTranslator, translator, glossary, memory, from_drafts)
    return max(_run(batches(job.input), job, args) for job in jobs)


def _run(batches: BatchTranslator, job: Job, args: argparse.Namespace) -> int:
    try:
        with batches.translator.backend.resuming(f"{Path.cwd()} {job}"):
            if job.format in ("catalogue", "document"):
                translate_catalogue(batches, job)
            else:
                translate_lines(batches, job, args)
    except InputError as error:
        print_error(error)
        return EXIT_ERROR
    return batches.finish()


def load_translator(args: argparse.Namespace) -> "Translator":
    from termweave.translator import Translator

    reuse_freed_memory()
    translator = Translator.load(args.model, **model_options(args))
    translator.options = translator.options.changed(n_best=args.n_best)
    return translator
