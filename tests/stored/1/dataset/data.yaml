ipa_yolo_format: 1
train: images/train
names:
  0: "1"
  1: "ŋ"
  2: "̃"
  3: "山"
