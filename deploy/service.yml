# What the services of all Compose files have in common. This file starts nothing.
services:
  service:
    image: ${IMAGE:-showtell}
    restart: unless-stopped
    init: true
    read_only: true
    tmpfs: ["/tmp:size=2g"] # uploads pass through it, and it takes memory
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    logging:
      driver: json-file
      options: {max-size: 10m, max-file: "3"}
    # A setting without a value is passed on if the shell or an env file gives it one.
    environment:
      # A container cannot see its machine's name. KEY_NAME comes from the key file.
      SHOWTELL_MACHINE: ${SHOWTELL_MACHINE:-${KEY_NAME:-${SHOWTELL_STATION:-${COMPOSE_PROJECT_NAME}}}}
      SHOWTELL_FEATURES:
      SHOWTELL_LANGUAGE:
      SHOWTELL_LOG__LEVEL:
      SHOWTELL_LOG__FORMAT:
      SHOWTELL_VISION__THREADS:
      SHOWTELL_SPEECH__ENGINE:

  # Only capture is told the camera's address, which may hold a password.
  capture:
    extends: service
    command: showtell run capture
    environment:
      SHOWTELL_STATION:
      SHOWTELL_CAMERA:
      SHOWTELL_CALIBRATION:
      SHOWTELL_LOOP:
      SHOWTELL_RATE:
      SHOWTELL_NEAR:
      SHOWTELL_FAR:
      SHOWTELL_ZONE:
      SHOWTELL_HEAD:

  memory:
    extends: service
    command: showtell run memory
    environment:
      SHOWTELL_MIN_CONFIDENCE:
      SHOWTELL_SIGHTINGS:
      SHOWTELL_HISTORY__DAYS:
      SHOWTELL_HISTORY__MEGABYTES:

  # Only the bridge is told the broker's password and the webhooks' addresses.
  bridge:
    extends: service
    command: showtell run bridge
    environment:
      SHOWTELL_MQTT__URL:
      SHOWTELL_MQTT__USERNAME:
      SHOWTELL_MQTT__PASSWORD:
      SHOWTELL_MQTT__CA_FILE:
      SHOWTELL_MQTT__PREFIX:
      SHOWTELL_MQTT__DISCOVERY:
      SHOWTELL_MQTT__DISCOVERY_PREFIX:
      SHOWTELL_MQTT__BIRTH_TOPIC:
      SHOWTELL_MQTT__PICTURES:
      SHOWTELL_WEBHOOKS:
    deploy: {replicas: 0}

  # Compose has no "or", so docker-compose.yml picks one of these by which variables are set.
  bridge-mqtt: &started
    extends: bridge
    deploy: {replicas: 1}
  bridge-webhooks: *started
  bridge-mqtt-webhooks: *started

  speech:
    extends: service
    command: showtell run speech
    environment:
      SHOWTELL_STATION:
      SHOWTELL_SPEECH__VOICE:
      SHOWTELL_SPEECH__VOSK_URL:
