# A small hat: a ribbed brim, and a crown of six wedges.
# Each wale that ends is decreased onto its neighbour.
chart:
  image: hat.png
  size: [48, 24]
  tube: true
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#274c69": {name: purl, length: 20.3 mm, type: purl}
  "#ffffff": {name: decreased, type: none}
