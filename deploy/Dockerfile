# By default, one image for all services. From the repository's root:
#   docker build -f deploy/Dockerfile -t showtell .
# The Compose files take each ARG from a variable of its name, and the image's name from IMAGE.
# To build offline, fill deploy/wheels with the image's version of Python, and set PIP_NO_INDEX=1:
#   pip wheel -w deploy/wheels -r <(python deploy/requirements.py onvif) \
#       -c <(python deploy/requirements.py --only pins)

# Any image with Python 3.11 to 3.14 and glibc. RealSense on Arm needs 3.12.
ARG BASE_IMAGE=python:3.14-slim
# Any of camera, video (for a camera that is a stream or a file), speech, vision and gpu.
ARG ROLES=all

# A stage of its own, so that only a change to the lists themselves installs everything again.
FROM ${BASE_IMAGE} AS lists
ARG ROLES
# Those of pyproject.toml, such as "onvif piper".
ARG EXTRAS="onvif"
COPY pyproject.toml deploy/requirements.py /lists/
RUN cd /lists \
    && python requirements.py --only build > build.txt \
    && python requirements.py --only pins > pins.txt \
    && python requirements.py ${EXTRAS} --only run --roles ${ROLES} > run.txt

# pip and the build backend stay in /tools, and out of the image.
FROM ${BASE_IMAGE} AS tools
ARG PIP_NO_INDEX=0
ENV PIP_NO_INDEX=${PIP_NO_INDEX} PIP_FIND_LINKS=/install PIP_NO_CACHE_DIR=1
COPY deploy/wheels /install/
COPY --from=lists /lists/build.txt /install/
RUN python -m venv /tools \
    && /tools/bin/pip install -r /install/build.txt \
    && python -m venv --without-pip /opt/showtell

FROM tools AS dependencies
COPY --from=lists /lists/run.txt /lists/pins.txt /install/
# The libraries' tests and type stubs are large, and so is the product list of ONVIF's own tool.
# Bytecode saves time at each start, and is left out for large folders that are seldom loaded.
RUN /tools/bin/pip --python /opt/showtell install --no-compile \
        -r /install/run.txt -c /install/pins.txt \
    && cd /opt/showtell/lib/python*/site-packages \
    && rm -rf numpy/tests numpy/*/tests matplotlib/tests onnx/backend/test onvif/db \
        numpy/*.pyi numpy/*/*.pyi cv2/*.pyi \
    && (python -m compileall -q -x '/(lexers|fontTools|f2py|tools|transformers)/' . || true)

FROM tools AS project
COPY pyproject.toml README.md LICENSE /source/
COPY proto /source/proto
COPY common /source/common
COPY services /source/services
COPY showtell /source/showtell
RUN /tools/bin/pip wheel --no-deps --no-build-isolation --wheel-dir /built /source \
    && /tools/bin/pip --python /opt/showtell install --no-deps /built/*.whl

FROM ${BASE_IMAGE}
# For a station's own microphone and speaker, for Vosk on Arm, and for a RealSense camera.
ARG SYSTEM_PACKAGES="libportaudio2 espeak-ng libatomic1 libusb-1.0-0"
RUN if [ -n "${SYSTEM_PACKAGES}" ]; then \
        apt-get update \
        && apt-get install -y --no-install-recommends ${SYSTEM_PACKAGES} \
        && rm -rf /var/lib/apt/lists/*; \
    fi \
    && echo "showtell:x:10001:10001::/tmp:/bin/sh" >> /etc/passwd \
    && echo "showtell:x:10001:" >> /etc/group \
    && install -d -o 10001 -g 10001 -m 700 /data /models /keys /bus
LABEL org.opencontainers.image.title=showtell
ARG ROLES
ENV PATH=/opt/showtell/bin:${PATH} \
    PYTHONUNBUFFERED=1 \
    IMAGE_ROLES=${ROLES} \
    SHOWTELL_HOST=0.0.0.0 \
    SHOWTELL_DATA=/data \
    SHOWTELL_MODELS=/models \
    SHOWTELL_KEYS=/keys \
    SHOWTELL_PULSE_FILE=/tmp/pulse
USER 10001:10001
# The service writes the file anew whenever its heartbeat comes back through the hub.
# The start period leaves time for the first download of the models.
HEALTHCHECK --interval=5s --timeout=10s --retries=4 --start-period=30m CMD ["rm", "/tmp/pulse"]
CMD ["showtell", "--help"]
COPY --from=dependencies /opt/showtell /opt/showtell
COPY --from=project /opt/showtell /opt/showtell
