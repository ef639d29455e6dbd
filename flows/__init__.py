"""What starts a run: the steps, the Prefect flows and the command line.

The flows are named in __init__.pyi and load on first use, so a plain run never imports Prefect.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
