# One machine with one or more GPUs and no scheduler. Each job locks the cards it uses:
# a training has its cards alone, and up to four jobs that decode with LeCA share one.
cores: all
retries: 1

default-resources:
  # A job that has claimed a card and can't use it fails, and doesn't crawl on the CPU.
  require_gpu: 1

# To train each model on several cards:
# set-resources:
#   train_leca: {gpu: 2}
#   train_mslevt: {gpu: 2}
