# Two knit wales, then two purl: the usual rib of a cuff.
chart:
  image: rib-2x2.png
  size: [22, 20]
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#d9a441": {name: purl, length: 20.3 mm, type: purl}
support: free
