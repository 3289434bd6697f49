"""Models coming in and going out.

In:   read.py tells what it was given. nnviz's own files (saved.py) come back whole, and columns.py
      finds their columns in a table. Anything else (onnx/, state_dict.py, scratch.py, objects.py)
      becomes a chain of steps, which chain.py folds into a Network; inputs.py and classes.py then
      join it to a table as the user states (options.py), and confirm.py checks the result.
Out:  export.py, by the file's ending: saved.py, onnx/write.py or script.py.
"""
