# A raglan, fully fashioned: three loops at each edge move in together, so the selvedge is unbroken.
chart:
  image: fashioned.png
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#5b9bd0": {name: to the right, length: 20.3 mm, move: 1, over: true}
  "#2a5c85": {name: to the left, length: 20.3 mm, move: -1, over: true}
  "#ffffff": {name: outside, type: none}
