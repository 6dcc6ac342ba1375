"""Track which way heads are turned, and recognise faces from head rotation."""

import lazy_loader

# __init__.pyi lists the names. They load on first use, so that `workbench --help` comes at once.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
