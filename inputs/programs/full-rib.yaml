# All-needle rib: both beds knit at every needle.
program:
  file: full-rib.k
  length: 7 mm
yarn: {count: Nm 2/30, preset: acrylic}
