# Nm 2/30 acrylic on a 15-gauge flat machine, calibrated on six swatches of KnitDB (Carnegie Mellon
# Textiles Lab). docs/validation.md gives the fit and its errors. White is knit and black is purl:
#
#   knitsim run inputs/yarns/acrylic-2-30.yaml --set chart.image=CHART.png -o out
yarn:
  preset: acrylic
  count: Nm 2/30
  diameter: 0.4456 mm
  set: 0.42  # the default, not fitted
machine:
  bed_gap: 1.611 mm
  take_down: 0.4329
stitches:
  "#ffffff": {name: knit, length: 7.098 mm}
  "#000000": {name: purl, length: 7.098 mm, type: purl}
model:
  gap: 2.992 mm  # the swatches were pressed onto sandpaper
