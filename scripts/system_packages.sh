#!/bin/sh
# Installs the missing system packages for one purpose when root on Debian or Ubuntu. Otherwise names them.
set -eu
[ "$(uname)" = Linux ] || exit 0
missing=""
library() { PATH="$PATH:/sbin:/usr/sbin" ldconfig -p | grep -q "$1" || missing="$missing $2"; }
program() { command -v "$1" >/dev/null || missing="$missing $2"; }

case "$1" in
  blender)
    library libGL.so.1 libgl1
    library libSM.so.6 libsm6
    library libXfixes.so.3 libxfixes3
    library libXi.so.6 libxi6
    library libxkbcommon.so.0 libxkbcommon0
    library libXrender.so.1 libxrender1
    library libXt.so.6 libxt6
    library libXxf86vm.so.1 libxxf86vm1
    ;;
  test)
    program chromium chromium
    program chromedriver chromium-driver
    command -v firefox >/dev/null || program firefox-esr firefox-esr
    program npm npm
    Rscript -e 'stopifnot(nzchar(system.file(package = "lme4")))' >/dev/null 2>&1 || missing="$missing r-cran-lme4"
    ;;
  window)
    program xvfb-run "xvfb xauth"
    program import imagemagick
    ;;
esac

[ -n "$missing" ] || exit 0
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
else
  echo "Some system packages are missing. On Debian or Ubuntu, run:" >&2
  echo "  sudo apt-get install$missing" >&2
  exit 1
fi
