# Technical prose from three software manuals. The corpus is not distributed: see docs/results.md.
name: docs-enja
directions: [en-ja]

corpus:
  train: resources/docs-enja/train.tsv.gz
  dev: resources/docs-enja/dev.tsv
  test: resources/docs-enja/test.tsv

terms:
  lists: resources/docs-enja/{split}.dic.{lang}

# No training takes much over 20 minutes of one core.
leca:
  shape: {width: 128, heads: 4, feed_forward: 512, encoder_layers: 3, decoder_layers: 2}
  training: {updates: 5000}

distil:
  sentences: 24000
  shards: 2

mslevt:
  regimes: [dist+org]
  training: {updates: 2600}

baselines: {minutes: 20}

splits: [test]
systems: [leca, mslevt, leca+mslevt, leca+search, leca+paste]
