"""Gradient rules, written once for both frameworks.

A rule takes the call, its results and a gradient for each result. It returns the operands' gradients by name,
which may still have a broadcast shape or a promoted type. Complex gradients follow PyTorch's convention.
Rules are made of differentiable calls, so they can be differentiated in turn.
"""
