# YOLOv2: Darknet-19 with its passthrough layer. Strides count pixels before the enlargement.
channels: 1
activation: leaky_relu
backbone:
  - [-1, 1, nn.Upsample, [null, 2, bilinear]] # about as YOLOv2 would enlarge a table cell to 416 pixels
  - [-1, 1, Conv, [32, 3]]
  - [-1, 1, nn.MaxPool2d, [2, 2]]
  - [-1, 1, Conv, [64, 3]]
  - [-1, 1, nn.MaxPool2d, [2, 2]]
  - [-1, 1, Conv, [128, 3]]
  - [-1, 1, Conv, [64, 1]]
  - [-1, 1, Conv, [128, 3]]
  - [-1, 1, nn.MaxPool2d, [2, 2]]
  - [-1, 1, Conv, [256, 3]]
  - [-1, 1, Conv, [128, 1]]
  - [-1, 1, Conv, [256, 3]]
  - [-1, 1, nn.MaxPool2d, [2, 2]]
  - [-1, 1, Conv, [512, 3]]
  - [-1, 1, Conv, [256, 1]]
  - [-1, 1, Conv, [512, 3]]
  - [-1, 1, Conv, [256, 1]]
  - [-1, 1, Conv, [512, 3]] # 17
  - [-1, 1, nn.MaxPool2d, [2, 2]]
  - [-1, 1, Conv, [1024, 3]]
  - [-1, 1, Conv, [512, 1]]
  - [-1, 1, Conv, [1024, 3]]
  - [-1, 1, Conv, [512, 1]]
  - [-1, 1, Conv, [1024, 3]]
  - [-1, 1, Conv, [1024, 3]]
  - [-1, 1, Conv, [1024, 3]] # 25
  - [17, 1, Conv, [64, 1]]
  - [-1, 1, Focus, [256, 1]]
  - [[-1, 25], 1, Concat, [1]]
  - [-1, 1, Conv, [1024, 3]]
head:
  - [[29], 1, RegionHead, []]

stride_x: 16
stride_y: 16
anchors: [[10, 5], [7, 12], [14, 15], [14, 23], [29, 29]]
