# The detector. docs/training.md explains the keys; paths are relative to this file.
task: detect
model: yolo-ipa.yaml
data: ../datasets/ipa.yaml
name: ipa
time: 1.8 # hours; epochs=N on the command line replaces it

stride_x: 4
stride_y: 8
anchors: 5 # a count to find by k-means, or a list of [width, height] in pixels

imgsz: 320 # tiles are this wide and half as high
batch: 12
optimizer: Muon
lr0: 0.004
lrf: 0.005
momentum: 0.9
weight_decay: 0.03
warmup_epochs: 0.3
box: 1.0
cls: 1.0
