# A further station, with its camera and its speech:
#   SHOWTELL_HUB=192.168.1.5:7700 SHOWTELL_STATION=door \
#     docker compose --env-file door.key -f deploy/station.yml up -d
name: showtell-station

x-guest: &guest
  SHOWTELL_HUB: ${SHOWTELL_HUB:?must name the hub, such as 192.168.1.5:7700}
  SHOWTELL_KEY: ${SHOWTELL_KEY:?is missing; name the key file with --env-file}
  SHOWTELL_STATION: ${SHOWTELL_STATION:?must name this station}

services:
  capture:
    extends: {file: service.yml, service: capture}
    build: {context: .., dockerfile: deploy/Dockerfile, args: [BASE_IMAGE, EXTRAS]}
    environment: *guest
  speech:
    extends: {file: service.yml, service: speech}
    environment: *guest
    volumes: ["models:/models"]

volumes:
  models:
