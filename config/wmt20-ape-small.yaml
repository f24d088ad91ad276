# Every row of config/wmt20-ape.yaml for En-De, with a model that two cores can train in hours.
name: wmt20-ape
directions: [en-de]

triplets: resources/wmt20-ape/{direction}
tokenised: true

base: google-t5/t5-small
second: {model: google-t5/t5-small, beam: 1}

# Chosen on the first half of dev. Without dropout, TER is up to a point worse.
finetuned: &short
  epochs: 3
  batch_tokens: 2000
  update_tokens: 4000
  learning_rate: 0.002
  schedule: linear
  warmup: 20
  label_smoothing: 0
  validate_every: 2000 # only at the end: the loss on dev rises while TER still falls
adapters:
  <<: *short
  update_tokens: 2000
  bottleneck: 256

ensemble: 2

systems:
  - draft
  - second
  - finetuned
  - finetuned_unguarded
  - adapters
  - adapters+second
  - adapters+second_ensemble
