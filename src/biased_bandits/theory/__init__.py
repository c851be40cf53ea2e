"""Fixed points, bounds and information: what the papers predict, in plain NumPy and SciPy."""
