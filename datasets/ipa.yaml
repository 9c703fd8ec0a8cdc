# Rendered text for the detector. docs/datasets.md explains the keys.
render:
  seed: 0
  wear: 1.0
  text: {dialect: 30, phonetic: 13, orthography: 16, dictionary: 26, chinese_prose: 9, specimen: 5, foreign: 4}
  train:
    images: 3600 # in each epoch, and never the same twice
    fonts: [
      doulos, charis, gentium, andika, free-serif, free-sans, free-mono, liberation-serif, liberation-sans,
      liberation-mono, noto-serif, noto-sans, dejavu-serif, dejavu-sans, dejavu-mono, cmu-serif, cmu-concrete,
      cmu-sans, cmu-typewriter, junicode, stix, old-standard, garamond, schola, pagella, bonum, termes, heros,
      carlito, courier-prime, gnu-typewriter, ocr-b, b612-mono, go-mono, mononoki, tlwg-typist, cardo, baskervald,
      noto-serif-cjk, noto-sans-cjk, sungti, uming, ukai,
    ]
  val:
    images: 120
    fonts: [libertine, biolinum, caladea, noto-mono, zenhei, fangsong] # families that training never sees
