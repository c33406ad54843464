# A mill's finished cotton, as `knitsim calibrate` fits it to one setting alone: jersey of Ne 28 at
# 2.6 mm, with 143.9 wales per 10 cm and 158 g/m^2 (github.com/Mahbub121783/knitadvisor). White is
# knit, black is purl and red is tuck. For another setting:
#
#   knitsim gauge inputs/yarns/cotton-finished.yaml --set chart.image=REPEAT.png \
#     --set yarn.count="Ne 24" --set stitches.knit.length=2.8mm \
#     --set stitches.purl.length=2.8mm --set stitches.tuck.length=2.8mm
chart:
  image: cotton-finished.png
yarn:
  preset: cotton
  count: Ne 28
  reference_count: Ne 28  # the core below is for this count, and is scaled to any other
  core_diameter: 0.0689014 mm
  fill: 0.07
  nesting: -0.3921
  calibration:
    width_error: 0.05
    length_error: 0.071
    state: wet
    fingerprint: "31396d27"
relaxation: wet  # it has been dyed, and dried at an ordered width
machine:
  take_down: 0.1158
stitches:
  "#ffffff": {name: knit, length: 2.6 mm}
  "#000000": {name: purl, length: 2.6 mm, type: purl}
  "#ff0000": {name: tuck, length: 2.6 mm, type: tuck}
