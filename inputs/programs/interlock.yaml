# Interlock: two ribs whose sinkers cross.
program:
  file: interlock.k
  length: 7 mm
yarn: {count: Nm 2/30, preset: acrylic}
