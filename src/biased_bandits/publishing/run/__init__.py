"""Finding, parameterizing and executing notebooks."""
