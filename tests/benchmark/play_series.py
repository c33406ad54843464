"""For pvbatch: steps through a series, and prints as JSON what that took."""

import json
import resource
import sys

from paraview import simple

reader = simple.XDMFReader(FileNames=[sys.argv[1]])
times = list(reader.TimestepValues)
for time in times:
    reader.UpdatePipeline(time)
points = reader.GetDataInformation().GetNumberOfPoints()
peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps({"frames": len(times), "points": points, "peak_bytes": peak}))
