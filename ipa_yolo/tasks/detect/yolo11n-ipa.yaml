# Our head on the backbone of Ultralytics' YOLO11n, with its widths and depths written out.
channels: 1
activation: silu
backbone:
  - [-1, 1, Conv, [16, 3, 2]]
  - [-1, 1, Conv, [32, 3, 2]]
  - [-1, 1, C3k2, [64, false, 0.25]] # 2: stride 4
  - [-1, 1, Conv, [64, 3, 2]]
  - [-1, 1, C3k2, [128, false, 0.25]] # 4: stride 8
  - [-1, 1, Conv, [128, 3, 2]]
  - [-1, 1, C3k2, [128, true]] # 6: stride 16
  - [-1, 1, Conv, [256, 3, 2]]
  - [-1, 1, C3k2, [256, true]]
  - [-1, 1, SPPF, [256, 5]]
  - [-1, 1, C2PSA, [256]] # 10: stride 32
head:
  - [[2, 4, 6, 10], 1, GlyphHead, [64, 256]]

stride_x: 4
stride_y: 8
anchors: [[10, 5], [7, 12], [14, 15], [14, 23], [29, 29]]
