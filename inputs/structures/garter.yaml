# Knit and purl courses in turn. The fabric shortens, and needs nothing to hold it flat.
chart:
  image: garter.png
  size: [20, 24]
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#d9a441": {name: purl, length: 20.3 mm, type: purl}
support: free
