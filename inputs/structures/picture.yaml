# A purl diamond on a knit ground, inside a seed-stitch border.
chart:
  image: picture.png
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#d9a441": {name: purl, length: 20.3 mm, type: purl}
