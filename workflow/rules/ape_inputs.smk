# Which files each post-editing job reads.


def triplet_files(wildcards, *sides):
    return [experiment.triplet_file(wildcards.direction, wildcards.split, side) for side in sides]


def directions_with(second_model):
    """A pattern for the directions whose second translation a model makes, or for the others."""
    models = {d: for_direction(experiment.second.model, d) for d in experiment.directions}
    return "|".join(d for d, model in models.items() if bool(model) == second_model) or "(?!)"


def editor_reads(editor):
    return "drafts" if EditingSystem.parse(editor).reads_second else "draft"


def editor_texts(editor, split, *targets):
    drafts = [DRAFT, SECOND] if EditingSystem.parse(editor).reads_second else [DRAFT]
    return [fill(pattern, split=split) for pattern in (SOURCE, *targets, *drafts)]


def editor_weights(wildcards, editor=None):
    system = EditingSystem.parse(editor or wildcards.editor)
    members = for_direction(experiment.ensemble, wildcards.direction) if system.ensemble else 1
    return [fill(EDITOR, recipe=system.recipe, member=member) for member in range(members)]


def system_inputs(wildcards):
    system = EditingSystem.parse(wildcards.system)
    files = {
        "weights": editor_weights(wildcards, system.editor),
        "texts": editor_texts(system.editor, wildcards.split),
    }
    margin = fill(MARGIN, editor=system.editor)
    return files if system.unguarded else files | {"margin": margin}
