# The GoogLeNet paper's recipe for printed hanzi, sized for two cores.
task: classify
model: googlenet.yaml
data: ../datasets/hanzi-common.yaml
name: googlenet

epochs: 51
patience: 0
batch: 256
optimizer: Adam
lr0: 0.01
lrf: 0.01
cos_lr: true
weight_decay: 0.0001
sgd_after: 0.88 # the share of the epochs after which SGD takes over
sgd_lr: 0.001
smoothing: 0.1

degrees: 4
translate: 0.04
scale: 0.08
shear: 4
ripple: 0.02
