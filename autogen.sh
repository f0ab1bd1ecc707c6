#!/bin/sh
# Makes ./configure in a checkout.
set -eu
cd "$(dirname "$0")"
exec autoreconf --install --force --warnings=all
