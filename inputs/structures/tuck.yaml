# Pique: on every other course, every other needle tucks the yarn behind the loop it holds.
chart:
  image: tuck.png
  size: [19, 23]
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#d1495b": {name: tuck, length: 20.3 mm, type: tuck}
