# A machine with a camera:
#   SHOWTELL_HUB=192.168.1.5:7700 docker compose --env-file camera.key -f deploy/camera.yml up -d
name: showtell-camera

x-guest: &guest
  SHOWTELL_HUB: ${SHOWTELL_HUB:?must name the hub, such as 192.168.1.5:7700}
  SHOWTELL_KEY: ${SHOWTELL_KEY:?is missing; name the key file with --env-file}

services:
  capture:
    extends: {file: service.yml, service: capture}
    build: {context: .., dockerfile: deploy/Dockerfile, args: [BASE_IMAGE, EXTRAS]}
    environment: *guest
