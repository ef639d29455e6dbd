"""Customer segments from a shop's orders.

The public names are in __init__.pyi. Each loads on first use, so importing the package is quick.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
