# The sub-pixel CycleGAN as its paper gives it. It needs a GPU to finish.
task: generate
model: cycle-net.yaml
data: ../datasets/hand.yaml
name: cyclegan-paper

imgsz: 128
font: noto-sans-cjk
characters: 1000
upsampling: subpixel
activation: prelu
decoder_norm: false

epochs: 200
batch: 10
lr0: 0.0002
cycle: 10
tv: 2.0e-8
