# A jersey tube of 24 wales, laid flat.
program:
  file: tube.k
  length: 7 mm
yarn: {count: Nm 2/30, preset: acrylic}
