# Printed digits, so that the digit recipes run with no download. For the papers' figures, import MNIST.
render:
  characters: {"0123456789": 1}
  train:
    images: 400 # sheets of 16
    fonts: [doulos, charis, andika, free-serif, free-sans, free-mono, noto-sans, cmu-concrete, schola, courier-prime]
  val:
    images: 40
    fonts: [libertine, biolinum, caladea, noto-mono]
