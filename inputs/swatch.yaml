# A small square of plain knit. The chart is a single pixel, tiled to any size.
chart:
  image: swatch.png
  size: [12, 12]
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: plain, length: 20.3 mm}
