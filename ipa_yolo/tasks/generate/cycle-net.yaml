# Two generators and two discriminators. A recipe may replace any of these keys.
task: generate
imgsz: 128
font: noto-sans-cjk # the source, as a family of fonts.yaml or a path
width: 64 # channels of the first layer; they double at each halving
blocks: 6 # residual blocks in the transformer
upsampling: subpixel # or transposed
activation: prelu # or relu
decoder_norm: false
warp: 0 # how far strokes may be moved, as a share of the side
warm_start: false # begin as a copy of the input, and learn only the changes
