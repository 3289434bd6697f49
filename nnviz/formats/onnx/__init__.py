"""ONNX in and out. Importing anything here imports onnx, so do it only when a file needs it.

Reading takes three passes: file.py gives plain nodes and arrays, trace.py works out every constant
and shape so that only arithmetic on rows is left, and recognise.py names each piece of that.
"""
