# Our best for handwritten digits. Give data= the imported MNIST.
task: classify
model: digits-net.yaml
data: ../datasets/digits.yaml
name: mnist

epochs: 22
patience: 0
batch: 256
optimizer: Muon
lr0: 0.004
lrf: 0.25 # the average of the weights gains from steps that stay large
weight_decay: 0.05
smoothing: 0.1

degrees: 18
translate: 0.09
scale: 0.14
shear: 14
ripple: 0.06
