# The font families that a dataset can name: the Debian package of each, and its file names.
# Latin families also say how often they are drawn (weight), and whether they are monospaced.
doulos: {package: fonts-sil-doulos, files: ["DoulosSIL-R*.ttf"], weight: 5}
charis: {package: fonts-sil-charis, files: ["CharisSIL-*.ttf"], weight: 4}
gentium: {package: fonts-sil-gentiumplus, files: ["Gentium*Plus-*.ttf"], weight: 3}
andika: {package: fonts-sil-andika, files: ["Andika-[RB]*.ttf"], weight: 0.7}
free-serif: {package: fonts-freefont-ttf, files: ["FreeSerif*.ttf"], weight: 4}
free-sans: {package: fonts-freefont-ttf, files: ["FreeSans*.ttf"], weight: 2}
free-mono: {package: fonts-freefont-ttf, files: ["FreeMono*.ttf"], weight: 1.5, mono: true}
liberation-serif: {package: fonts-liberation2, files: ["LiberationSerif-*.ttf"], weight: 4}
liberation-sans: {package: fonts-liberation2, files: ["LiberationSans-*.ttf"], weight: 2.5}
liberation-mono: {package: fonts-liberation2, files: ["LiberationMono-*.ttf"], mono: true}
noto-serif: {package: fonts-noto-core, files: ["NotoSerif-[RBI]*.ttf"], weight: 1.5}
noto-sans: {package: fonts-noto-core, files: ["NotoSans-[RBI]*.ttf"], weight: 1.5}
noto-mono: {package: fonts-noto-mono, files: ["NotoSansMono-[RB]*.ttf"], mono: true}
dejavu-serif: {package: fonts-dejavu-core, files: [DejaVuSerif.ttf, DejaVuSerif-Bold.ttf]}
dejavu-sans: {package: fonts-dejavu-core, files: [DejaVuSans.ttf, DejaVuSans-Bold.ttf]}
dejavu-mono: {package: fonts-dejavu-core, files: [DejaVuSansMono.ttf, DejaVuSansMono-Bold.ttf], mono: true}
cmu-serif: {package: fonts-cmu, files: [cmunrm.ttf, cmunbx.ttf, cmunti.ttf, cmunsl.ttf], weight: 3}
cmu-concrete: {package: fonts-cmu, files: [cmunorm.ttf, cmunobx.ttf, cmunoti.ttf]}
cmu-sans: {package: fonts-cmu, files: [cmunss.ttf, cmunsx.ttf, cmunbmr.ttf]}
cmu-typewriter: {package: fonts-cmu, files: [cmuntt.ttf, cmunbtl.ttf, cmunit.ttf], weight: 1.5, mono: true}
junicode: {package: fonts-junicode, files: ["Junicode*-Regular.?tf", "Junicode*-Italic.?tf", "Junicode*-Bold.?tf"], weight: 1.5}
stix: {package: fonts-stix, files: ["STIXGeneral-*.otf"], weight: 2}
old-standard: {package: fonts-oldstandard, files: ["OldStandard-*.ttf"], weight: 2}
garamond: {package: fonts-ebgaramond, files: ["EBGaramond*-Regular.otf", EBGaramond12-Italic.otf], weight: 1.5}
schola: {package: fonts-texgyre, files: ["texgyreschola-[rbi]*.otf"], weight: 3}
pagella: {package: fonts-texgyre, files: ["texgyrepagella-[rbi]*.otf"], weight: 1.5}
bonum: {package: fonts-texgyre, files: ["texgyrebonum-[rbi]*.otf"]}
termes: {package: fonts-texgyre, files: ["texgyretermes-[rbi]*.otf"], weight: 2}
heros: {package: fonts-texgyre, files: ["texgyreheros*-[rbi]*.otf"]}
carlito: {package: fonts-crosextra-carlito, files: ["Carlito-*.ttf"], weight: 1.5}
courier-prime: {package: fonts-courier-prime, files: [Courier Prime.otf, Courier Prime Bold.otf, Courier Prime Italic.otf, Courier Prime Sans.otf], weight: 1.5, mono: true}
gnu-typewriter: {package: fonts-gnutypewriter, files: [GNUTypewriter.ttf], mono: true}
ocr-b: {package: fonts-ocr-b, files: [OCRB.otf, OCRBS.otf], mono: true}
b612-mono: {package: fonts-b612, files: [B612Mono-Regular.otf, B612Mono-Bold.otf], weight: 0.7, mono: true}
go-mono: {package: fonts-go, files: [Go-Mono.ttf, Go-Mono-Bold.ttf], weight: 0.7, mono: true}
mononoki: {package: fonts-mononoki, files: [mononoki-Regular.ttf, mononoki-Bold.ttf], weight: 0.7, mono: true}
tlwg-typist: {package: fonts-tlwg-typist-ttf, files: [TlwgTypist.ttf, TlwgTypist-Bold.ttf], weight: 0.7, mono: true}
cardo: {package: fonts-cardo, files: ["Cardo*.ttf"], weight: 1.5}
baskervald: {package: fonts-adf-baskervald, files: [BaskervaldADFStd.otf, BaskervaldADFStd-Bold.otf, BaskervaldADFStd-Italic.otf]}
libertine: {package: fonts-linuxlibertine, files: [LinLibertine_R.otf, LinLibertine_RB.otf, LinLibertine_RI.otf], weight: 3}
biolinum: {package: fonts-linuxlibertine, files: ["LinBiolinum_R*.otf"]}
caladea: {package: fonts-crosextra-caladea, files: ["Caladea-*.ttf"]}

noto-serif-cjk: {package: fonts-noto-cjk, files: [NotoSerifCJK-Regular.ttc, NotoSerifCJK-Bold.ttc], index: 2, hanzi: true, weight: 3}
noto-sans-cjk: {package: fonts-noto-cjk, files: [NotoSansCJK-Regular.ttc, NotoSansCJK-Bold.ttc], index: 2, hanzi: true}
sungti: {package: fonts-arphic-gbsn00lp, files: [gbsn00lp.ttf], hanzi: true, weight: 3}
uming: {package: fonts-arphic-uming, files: [uming.ttc], hanzi: true, weight: 2}
ukai: {package: fonts-arphic-ukai, files: [ukai.ttc], hanzi: true, weight: 1.5}
zenhei: {package: fonts-wqy-zenhei, files: [wqy-zenhei.ttc], hanzi: true}
fangsong: {package: fonts-cwtex-fs, files: [cwfs.ttf], hanzi: true}
babelstone: {package: fonts-babelstone-han, files: [BabelStoneHan.ttf], hanzi: true, weight: 2.5}
hanamin: {package: fonts-hanazono, files: [HanaMinA.ttf], hanzi: true, weight: 1.5}
kaiti: {package: fonts-arphic-gkai00mp, files: [gkai00mp.ttf], hanzi: true}
wenkai: {package: fonts-lxgw-wenkai, files: [LXGWWenKai-Regular.ttf], hanzi: true}
microhei: {package: fonts-wqy-microhei, files: [wqy-microhei.ttc], hanzi: true}
cwtex-ming: {package: fonts-cwtex-ming, files: [cwming.ttf], hanzi: true, weight: 0.5}
cwtex-hei: {package: fonts-cwtex-heib, files: [cwheib.ttf], hanzi: true, weight: 0.7}
cwtex-yen: {package: fonts-cwtex-yen, files: [cwyen.ttf], hanzi: true, weight: 0.4}
