"""The package must be installed, and the variable HYPERPLANE must name the command line."""

import os

# Without this, scikit-learn skips one of its checks. SciPy reads it as it is imported.
os.environ["SCIPY_ARRAY_API"] = "1"
