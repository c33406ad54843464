# Milano rib: a course of all-needle rib, then a tubular one.
program:
  file: milano.k
  length: 7 mm
yarn: {count: Nm 2/30, preset: acrylic}
