# LeNet-5. Rows are [from, repeats, layer, arguments], as docs/classifiers.md explains.
task: classify
imgsz: 32
activation: sigmoid
batch_norm: false
init: xavier
backbone:
  - [-1, 1, PooledConv, [6, 5, 0]]
  - [-1, 1, PooledConv, [16, 5, 0]]
  - [-1, 1, Dense, [120]]
  - [-1, 1, Dense, [84]]
head:
  - [-1, 1, Linear, []]
