# Our handwriting generator, sized for two cores. Give data= an imported hand.
task: generate
model: cycle-net.yaml
data: ../datasets/hand.yaml
name: cyclegan

imgsz: 64
font: ukai # brush strokes are nearer to any hand than those of a Hei font
width: 16
blocks: 3
warp: 0.07
warm_start: true

epochs: 12
batch: 8
lr0: 0.001
lrf: 0.05
cycle: 2
structure: 4
degrees: 3
translate: 0.04
scale: 0.06
