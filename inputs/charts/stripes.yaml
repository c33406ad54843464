# Stripes of two courses. The idle yarn is carried up the selvedge.
chart:
  image: stripes.png
  size: [16, 18]
yarn:
  diameter: 1.2 mm
yarns:
  red: {diameter: 1.2 mm}
stitches:
  "#e8dfc8": {name: ground, length: 20.3 mm}
  "#b5443c": {name: red, length: 20.3 mm, yarn: red}
