"""For pvbatch: prints, as JSON, what ParaView's readers find in each series.xdmf named."""

import json
import sys

from paraview import simple


def inspect(reader):
    surface = simple.ExtractSurface(Input=reader)
    for time in list(reader.TimestepValues):
        surface.UpdatePipeline(time)
        data = surface.GetDataInformation()
        yield {
            "time": time,
            "points": data.GetNumberOfPoints(),
            "cells": data.GetNumberOfCells(),
            "bounds": data.GetBounds(),
            "fields": {name: array.GetRange() for name, array in surface.PointData.items()},
        }


def readers(path):
    return simple.XDMFReader(FileNames=[path]), simple.Xdmf3ReaderS(FileName=[path])


print(json.dumps([[list(inspect(reader)) for reader in readers(path)] for path in sys.argv[1:]]))
