# Stranded diamonds. Each yarn floats behind the other's stitches.
chart:
  image: fair-isle.png
  size: [19, 18]
  colourwork: stranded
yarn:
  diameter: 1.2 mm
yarns:
  red: {diameter: 1.2 mm}
stitches:
  "#e8dfc8": {name: ground, length: 20.3 mm}
  "#b5443c": {name: red, length: 20.3 mm, yarn: red}
