# Passes this machine's ALSA devices through (Linux only). Name it after a file that has `speech`:
#   docker compose -f docker-compose.yml -f deploy/with-sound.yml up
services:
  speech:
    devices: ["/dev/snd:/dev/snd"]
    group_add: ["${AUDIO_GROUP:-audio}"]
    environment:
      SHOWTELL_MICROPHONE: ${SHOWTELL_MICROPHONE:-default}
      SHOWTELL_SPEAKER:
