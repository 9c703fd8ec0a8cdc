# The YOLO-IPA paper's network and settings. docs/papers.md says where we differ.
task: detect
model: yolov2.yaml
data: ../datasets/zihui.yaml
name: ipa-paper
time: 0.25 # hours; the paper trained for 18 on a GPU

# YOLOv2's grid has 16 and 16 here.
stride_x: 8
stride_y: 32
anchors: 5

imgsz: 256
batch: 10
optimizer: SGD
lr0: 0.0001
bias_lr0: 0.0002
lrf: 1.0
momentum: 0.9
weight_decay: 0.0005
warmup_epochs: 0
patience: 0
