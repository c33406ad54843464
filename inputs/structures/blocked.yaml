# Plain knit pinned out on a board, a little larger than it would lie by itself.
chart:
  image: ../swatch.png
  size: [20, 20]
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
pins:
  edges: [left, right, bottom, top]
  width: 108 mm
  length: 80 mm
