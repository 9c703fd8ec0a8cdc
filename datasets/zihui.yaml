# An imitation of the YOLO-IPA paper's data, whose scans are not available: 1,360 table cells and 72 classes
# in the style of the Hanyu Fangyin Zihui. The syllables are random. `val` is the test set, and is not to be changed.
render:
  seed: 0
  wear: 0.6
  cells: true
  alphabet: [
    p, t, k, b, d, g, m, "n", ŋ, ȵ, l, f, v, s, z, ʂ, ʐ, ɕ, ʑ, ʃ, x, ɣ, h, ɦ, j, w, ʔ, ɬ,
    a, ɑ, ɐ, ɒ, æ, e, ɛ, ᴇ, ə, ɚ, ɤ, i, ɪ, ɿ, ʅ, ʮ, "y", ʏ, ø, œ, o, ɔ, u, ʊ, ɯ, ɵ, ɜ, ʌ,
    ʻ, ː, "*", ꜀, ꜁, ꜂, ꜃, ꜄, ꜅, ꜆, ꜇, "\u0303", "\u0329", "\u030d", "\u0332", "\u0333",
  ]
  train:
    images: 1088
    fonts: [
      doulos, charis, gentium, free-serif, liberation-serif, noto-serif, dejavu-serif, cmu-serif, cmu-concrete, stix,
      old-standard, schola, termes, cardo,
    ]
  val:
    images: 272
    fonts: [libertine, junicode] # families that training never sees
