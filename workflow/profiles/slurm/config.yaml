# A SLURM cluster. The rules declare their own GPUs, threads, memory and time.
executor: slurm
jobs: 50
retries: 3
latency-wait: 60
local-cores: 2
# Without accounting (sacct), also:
# slurm-status-command: squeue

# Your cluster. As it stands, jobs go to your default account and partition, on any type of GPU.
# default-resources:
#   slurm_account: my-account
#   slurm_partition: cpu

set-resources:
  distil: &gpu_jobs
    # slurm_partition: gpu
    # gpu_model: a100
    require_gpu: 1 # a job that is given a GPU and can't use it fails
  tune_mslevt: *gpu_jobs
  translate: *gpu_jobs
  score_house: *gpu_jobs
  translate_pretrained: *gpu_jobs
  translate_chat: *gpu_jobs
  score_house_chat: *gpu_jobs
  translate_again: *gpu_jobs
  propose_edits: *gpu_jobs
  apply_edits: *gpu_jobs
  train_fairseq: *gpu_jobs
  train_fairseq_terms: *gpu_jobs
  choose_fairseq_rate: *gpu_jobs
  translate_fairseq: *gpu_jobs
  train_leca: &training
    <<: *gpu_jobs
    # Four GPUs of one node:
    # gpu: 4
    # nodes: 1
    # Or four GPUs on each of two nodes:
    # gpu: 0
    # gres: "gpu:4"
    # nodes: 2
    # tasks: 2
    # tasks_per_gpu: 0
    # mpi: srun
  train_mslevt: *training
  train_adapters: *training
  train_editor: *training
