"""Finds wrong results and crashes of the built-in recipes, with the interpreter as the reference.

builder.py writes random programs from the moves in scalars.py, control.py, tensors.py, buffers.py
and vectors.py. programs.py packs them into modules, and chains.py does so for short chains of
scalar ops. judge.py runs a module through one recipe, and __main__.py is the search.
"""
