# Model_A as in its paper. Give data= the imported MNIST; docs/classifiers.md has our choices.
task: classify
model: model-a.yaml
data: ../datasets/digits.yaml
name: model-a

optimizer: SGD
lr0: 0.01
momentum: 0.9
weight_decay: 0.001
batch: 128
epochs: 100
lr_step: 30
lr_gamma: 0.1
warmup_epochs: 0
patience: 0
ema: false
