# On every other course, every other needle is missed, and the yarn floats behind its loop.
chart:
  image: miss.png
  size: [19, 23]
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#6a994e": {name: float, type: miss}
