# YOLO-IPA. Rows are [from, repeats, module, arguments], as in every Ultralytics model.
channels: 1
backbone:
  - [-1, 1, Conv, [16, 4, 2, 1]]
  - [-1, 1, Conv, [48, 3, 2]]
  - [-1, 1, Conv, [48, 3, 1]] # 2: stride 4, the shapes of small marks
  - [-1, 1, Conv, [96, 3, 2]]
  - [-1, 1, Bottleneck, [96, true, 1, [3, 3], 0.67]] # 4: stride 8, whole glyphs
  - [-1, 1, Conv, [128, 3, 2]]
  - [-1, 2, Bottleneck, [128, true, 1, [3, 3], 1.0]] # 6: stride 16, neighbours and the line
head:
  - [[2, 4, 6], 1, GlyphHead, [96, 256]] # channels of the grid, and of each candidate

# A recipe replaces these.
stride_x: 4
stride_y: 8
anchors: [[10, 5], [7, 12], [14, 15], [14, 23], [29, 29]]
