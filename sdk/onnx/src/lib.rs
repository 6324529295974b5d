//! Runs ONNX models, with the operators of classical machine learning.
