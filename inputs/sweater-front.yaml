# The front of a fine-gauge sweater, 350 x 600 stitches: a 1x1 rib welt, armholes, sloping shoulders
# and a round neck.
chart:
  image: sweater-front.png
yarn:
  count: Nm 2/40
stitches:
  "#3f7cac": {name: body, length: 6 mm}
  "#2b5878": {name: welt knit, length: 6 mm}
  "#1f4057": {name: welt purl, length: 6 mm, type: purl}
  "#ffffff": {name: outside, type: none}
