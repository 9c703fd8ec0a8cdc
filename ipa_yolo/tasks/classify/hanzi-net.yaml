# The reader's hanzi classifier: a crop becomes 128 numbers, which are compared with those of each class.
task: classify
imgsz: 40
fold: 2
backbone:
  - [-1, 1, Conv, [32, 3]]
  - [-1, 1, Conv, [48, 3]]
  - [-1, 1, Conv, [96, 3, 2]]
  - [-1, 1, Residual, [1]]
  - [-1, 1, Conv, [160, 3, 2]]
  - [-1, 1, Residual, [1]]
head:
  - [-1, 1, Cosine, [128]]
