# All the hanzi that our fonts draw. A character's share of the crops becomes its prior in the reader.
render:
  characters: {common: 40, gb2312: 14, big5-common: 16, cjk: 22, extension-a: 5, later-extensions: 3}
  train:
    images: 3200 # sheets of 16
    fonts: [
      sungti, noto-serif-cjk, noto-sans-cjk, babelstone, uming, hanamin, cwtex-ming, microhei, cwtex-hei, cwtex-yen,
      kaiti, ukai, fangsong,
    ]
  val:
    images: 100
    fonts: [zenhei, wenkai] # families that training never sees
