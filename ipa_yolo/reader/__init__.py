"""From a file to a document, on ONNX Runtime. Nothing here imports torch."""
