# Knitted in the round, as one spiral of yarn.
chart:
  image: tube.png
  size: [32, 22]
  tube: true
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#d1495b": {name: stripe, length: 20.3 mm}
