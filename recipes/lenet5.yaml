# LeNet-5 as in the Model_A paper. Give data= the imported MNIST; docs/classifiers.md has our choices.
task: classify
model: lenet5.yaml
data: ../datasets/digits.yaml
name: lenet5

optimizer: SGD
lr0: 1.0
momentum: 0
weight_decay: 0
batch: 256
epochs: 100
lr_step: 30
lr_gamma: 0.1
warmup_epochs: 0
patience: 0
ema: false
