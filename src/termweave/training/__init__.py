"""The training loop, its batches and its checkpoints."""

# The variable with the Unix time at which training writes a checkpoint and stops.
DEADLINE = "TERMWEAVE_DEADLINE"
