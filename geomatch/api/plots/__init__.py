"""The functions of `geomatch.plot`, which are also the kinds of `geomatch plot`."""
