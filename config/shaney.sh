#!/bin/sh
# Runs a command as the service would: as its user, in its folder, and so with its settings.
cd /var/lib/shaney && exec runuser -u shaney -- /opt/shaney/bin/shaney "$@"
