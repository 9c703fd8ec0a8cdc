# The reader's hanzi classifier.
task: classify
model: hanzi-net.yaml
data: ../datasets/hanzi.yaml
name: hanzi

epochs: 36
patience: 0
batch: 256
optimizer: Muon
lr0: 0.003
weight_decay: 0.03

degrees: 3
translate: 0.035
scale: 0.07
shear: 3
ripple: 0.015
