# Model_A: LeNet-5 with three 3×3 convolutions, ReLU and batch normalisation.
task: classify
imgsz: 28
activation: relu
batch_norm: true
init: xavier
backbone:
  - [-1, 1, PooledConv, [6, 3]] # C1
  - [-1, 1, Conv, [12, 3, 1, 0]] # C3
  - [-1, 1, PooledConv, [24, 3, 0]] # C4
  - [-1, 1, Dense, [120]]
  - [-1, 1, Dense, [84]]
head:
  - [-1, 1, Linear, []]
