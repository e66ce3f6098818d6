# Flows on desktop programs. On Debian:
#   sudo apt install xvfb dbus at-spi2-core mousepad featherpad libreoffice-calc libreoffice-gtk3
native:
  mousepad: mousepad
  featherpad: featherpad
  calc: localc --norestore
url: http://127.0.0.1:${port}/
serve: node server.js
before: rm -rf out && mkdir out
