# The original CycleGAN, with which the paper compares its own. It needs a GPU to finish.
task: generate
model: cycle-net.yaml
data: ../datasets/hand.yaml
name: cyclegan-plain

imgsz: 128
font: noto-sans-cjk
characters: 1000
upsampling: transposed
activation: relu
decoder_norm: true

epochs: 200
batch: 10
lr0: 0.0002
cycle: 10
tv: 0
