"""The detection task: YOLO-IPA."""
