# Our best network for handwritten digits.
task: classify
imgsz: 28
backbone:
  - [-1, 1, Conv, [32, 5, 2]]
  - [-1, 1, Conv, [48, 3]]
  - [-1, 1, Conv, [96, 3, 2]]
  - [-1, 1, Residual, [1]]
  - [-1, 1, Conv, [128, 3, 2]]
  - [-1, 1, Residual, [1]]
  - [-1, 1, Dense, [128]]
head:
  - [-1, 1, Linear, []]
