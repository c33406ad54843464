# A sleeve in small: increases up to the underarm, a bind-off, then decreases for the cap.
chart:
  image: shaped.png
yarn:
  diameter: 1.2 mm
stitches:
  "#3f7cac": {name: knit, length: 20.3 mm}
  "#ffffff": {name: outside, type: none}
