//! Runs a plugin that is only a manifest and an ONNX model.
