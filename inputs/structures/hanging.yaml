# Plain knit hung from its last course, under its own weight.
chart:
  image: ../swatch.png
  size: [16, 32]
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
support: hanging
