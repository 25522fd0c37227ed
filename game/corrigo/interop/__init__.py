"""Gymnasium, Minari, ONNX, and recordings as arrays and tables."""
