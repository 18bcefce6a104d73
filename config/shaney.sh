#!/bin/sh
# Runs a command as the service would: as its user, in its folder, and so with its settings.
export PGPASSFILE=/var/lib/shaney/.pgpass
cd /var/lib/shaney && exec runuser -u shaney -- /opt/shaney/bin/shaney "$@"
