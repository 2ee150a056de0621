"""The compiled half of the library. Only `layout` can be imported without numba."""
