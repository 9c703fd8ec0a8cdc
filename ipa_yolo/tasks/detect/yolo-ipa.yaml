# YOLO-IPA. Rows are [from, repeats, module, arguments], as in every Ultralytics model.
channels: 1
fold: 4 # squares of 4×4 pixels enter as 16 channels
backbone:
  - [-1, 1, Conv, [48, 3, 1]]
  - [-1, 1, Conv, [48, 3, 1]] # 1: stride 4, the shapes of small marks
  - [-1, 1, Conv, [96, 3, 2]]
  - [-1, 1, Bottleneck, [96, true, 1, [3, 3], 0.5]] # 3: stride 8, whole glyphs
  - [-1, 1, Conv, [128, 3, 2]]
  - [-1, 2, Bottleneck, [128, true, 1, [3, 3], 0.75]] # 5: stride 16, neighbours and the line
head:
  - [[1, 3, 5], 1, GlyphHead, [64, 256]] # channels of the grid, and of each candidate

# A recipe replaces these.
stride_x: 4
stride_y: 8
anchors: [[10, 5], [7, 12], [14, 15], [14, 23], [29, 29]]
