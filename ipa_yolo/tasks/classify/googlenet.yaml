# A GoogLeNet for two cores. Inception takes the widths of its 1×1, 3×3, double 3×3 and pooling branches.
task: classify
imgsz: 40
activation: leaky_relu
batch_norm: true
backbone:
  - [-1, 1, Conv, [32, 5, 2]]
  - [-1, 1, Conv, [64, 3, 2]]
  - [-1, 1, Inception, [16, 48, 32, 16]]
  - [-1, 1, MaxPool, [2]]
  - [-1, 1, Inception, [32, 80, 48, 16]]
  - [-1, 1, Inception, [32, 64, 32, 16]]
  - [-1, 1, Dense, [256]] # not the usual average over places: where a part stands is what makes a hanzi
head:
  - [-1, 1, Linear, []]
