# Chevrons of eyelets. Each moved loop lies over its neighbour, and leaves a yarn-over behind.
chart:
  image: lace.png
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#5b9bd0": {name: to the right, length: 20.3 mm, move: 1, over: true}
  "#2a5c85": {name: to the left, length: 20.3 mm, move: -1, over: true}
