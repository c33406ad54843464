# A diamond in intarsia. Each area has a yarn of its own, tucked onto its neighbour's edge.
chart:
  image: intarsia.png
  colourwork: intarsia
yarn:
  diameter: 1.2 mm
yarns:
  blue: {diameter: 1.2 mm}
stitches:
  "#e8dfc8": {name: ground, length: 20.3 mm}
  "#2f5d8a": {name: blue, length: 20.3 mm, yarn: blue}
