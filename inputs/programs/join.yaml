# Two legs that join into one piece.
program:
  file: join.k
  length: 7 mm
yarn: {count: Nm 2/30, preset: acrylic}
