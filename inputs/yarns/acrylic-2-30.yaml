# Nm 2/30 acrylic on a 15-gauge flat machine, calibrated on six swatches of KnitDB (Carnegie Mellon
# Textiles Lab). docs/validation.md gives the fit and its errors. White is knit and black is purl:
#
#   knitsim run inputs/yarns/acrylic-2-30.yaml --set chart.image=CHART.png -o out
yarn:
  preset: acrylic
  count: Nm 2/30
  nesting: -0.1193
  calibration:
    width_error: 0.043
    length_error: 0.04
    state: dry
    fingerprint: "6ffea8f9"
relaxation: dry
machine:
  bed_gap: 1.664 mm
  take_down: 0.5445
stitches:
  "#ffffff": {name: knit, length: 6.528 mm}
  "#000000": {name: purl, length: 6.528 mm, type: purl}
model:
  gap: 3 mm  # not fitted: the swatches were pressed onto sandpaper
