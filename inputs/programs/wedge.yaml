# Short rows: the right edge is ten courses longer than the left.
program:
  file: wedge.k
  length: 7 mm
yarn: {count: Nm 2/30, preset: acrylic}
