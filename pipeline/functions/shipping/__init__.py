"""Send a user's function to the workers, so that it runs there as it does in the user's process.

Take a script that does

    import model
    model.RATE = 2
    gamesweep.sweep(lambda a: a * model.run(), ...)

A worker imports `model` for real, from source that travels with the function, so its top level
runs and no file is needed. Then every variable of `model` is replaced by the client's, which sets
`RATE`. The script cannot be run again, so its lambda arrives as bytecode, with the script's
variables that it names. Settings that live inside Python or a library are copied too.
"""

from gamesweep.pipeline.functions.shipping.packing import Packed, pack
from gamesweep.pipeline.functions.shipping.unpacking import unpack

__all__ = ["Packed", "pack", "unpack"]
