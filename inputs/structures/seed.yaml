# Knit and purl in turn, both along a course and up a wale.
chart:
  image: seed.png
  size: [20, 20]
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#d9a441": {name: purl, length: 20.3 mm, type: purl}
