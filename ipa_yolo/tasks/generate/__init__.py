"""The generation task: a CycleGAN that turns a font into a hand."""
