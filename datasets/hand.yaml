# A font that imitates a pen, in place of a real hand.
render:
  characters: {common: 1}
  wear: 0
  train:
    images: 63 # sheets of 16
    fonts: [wenkai]
  val:
    images: 4
    fonts: [wenkai]
