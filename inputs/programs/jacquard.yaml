# Double jacquard in two yarns, with a bird's-eye back.
program:
  file: jacquard.k
  length: 7 mm
  carriers: {1: yarn, 2: contrast}
yarn: {count: Nm 2/30, preset: acrylic}
yarns:
  contrast: {count: Nm 2/28, preset: wool}
