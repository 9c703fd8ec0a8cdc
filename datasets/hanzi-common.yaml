# The 3,755 common characters of GB 2312.
render:
  characters: {common: 1}
  wear: 0.5
  train:
    images: 1900 # sheets of 16: each character about eight times in an epoch
    fonts: [
      sungti, noto-serif-cjk, babelstone, uming, hanamin, cwtex-ming, noto-sans-cjk, microhei, cwtex-hei, cwtex-yen,
      kaiti, ukai, fangsong,
    ]
  val:
    images: 470 # every character in both families, which training never sees
    fonts: [zenhei, wenkai]
    wear: 0
