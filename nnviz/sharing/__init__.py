"""Keeping a file and its weights so that a link can open them.

keys.py names a share, bundle.py is its format, and store.py keeps it in a folder or a bucket.
"""
