"""rowcol's operations as operators of PyTorch and JAX. The first call that needs them imports them."""
