# English to Russian on software strings: the model that `python -m benchmarks.glossary` reads.
name: russian
directions: [en-ru]

corpus:
  wheels:
    - django==5.2.20
    - gramps==6.0.8
    - horizon==27.0.0
    - mercurial==7.2.6
    - pretix==2026.10.1
    - sphinx==9.0.4
    - spyder==6.1.8
    - Trac==1.6
    - weblate==2026.10.1

filter: {max_words: 40, max_characters: 400}

leca:
  shape: {width: 128, heads: 4, feed_forward: 512, encoder_layers: 3, decoder_layers: 2}
  training: {updates: 2800, validate_every: 560}

mslevt: {regimes: []}
systems: [leca, leca+search]
