# Our best for handwritten digits. Give data= the imported MNIST.
task: classify
model: digits-net.yaml
data: ../datasets/digits.yaml
name: mnist

time: 0.32 # hours
patience: 0
batch: 256
optimizer: Muon
lr0: 0.004
weight_decay: 0.05
smoothing: 0.1

degrees: 12
translate: 0.06
scale: 0.1
shear: 10
ripple: 0.04
