# A 1x1 rib tube of 24 wales at half gauge, as for a cuff.
program:
  file: rib-tube.k
  length: 7 mm
yarn: {count: Nm 2/30, preset: acrylic}
