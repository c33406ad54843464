# Two metres of a roll of the mill's jersey in yarns/cotton-finished.yaml, slit open and 87 cm wide.
# It is five million stitches, and takes about 16 GB.
chart:
  image: yarns/cotton-finished.png
  size: [1250, 4000]
yarn:
  preset: cotton
  count: Ne 28
  nesting: -0.3921
  calibration: {width_error: 0.05, length_error: 0.071, state: wet, fingerprint: "31396d27"}
machine:
  take_down: 0.1158
stitches:
  "#ffffff": {name: knit, length: 2.6 mm}
