# Knit and purl wales in turn. The fabric folds into ridges and pulls in, and needs nothing to
# hold it flat.
chart:
  image: rib-1x1.png
  size: [21, 20]
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#d9a441": {name: purl, length: 20.3 mm, type: purl}
support: free
