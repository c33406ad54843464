# Two cables of two over two on a purl ground: one crosses to the right, and one to the left.
chart:
  image: cable.png
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#274c69": {name: purl, length: 20.3 mm, type: purl}
  "#5b9bd0": {name: right over, length: 20.3 mm, move: 2, over: true}
  "#36709c": {name: left under, length: 20.3 mm, move: -2}
  "#74b0e0": {name: left over, length: 20.3 mm, move: -2, over: true}
  "#3a76a4": {name: right under, length: 20.3 mm, move: 2}
