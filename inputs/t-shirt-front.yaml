# The panel from which a T-shirt's front is cut: 50 x 70 cm of the mill's jersey in
# yarns/cotton-finished.yaml. It is a million stitches, and takes about 3 GB.
chart:
  image: yarns/cotton-finished.png
  size: [720, 1403]
yarn:
  preset: cotton
  count: Ne 28
  nesting: -0.3921
  calibration: {width_error: 0.05, length_error: 0.071, state: wet, fingerprint: "31396d27"}
machine:
  take_down: 0.1158
stitches:
  "#ffffff": {name: knit, length: 2.6 mm}
