#!/bin/sh
# Waits until a known object is shown, and prints the percept.
address=${1:-http://127.0.0.1:8000}
token=${2:-$(showtell token)}

until curl -sS -H "Authorization: Bearer $token" "$address/api/stations/main" | grep '"state":"known"'
do
    sleep 0.2
done
