# From the checkout's root: docker build --file docker/Dockerfile [--build-arg DEVICE=cuda] .
ARG DEVICE=cpu

FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/splitsight/bin:$PATH PIP_NO_CACHE_DIR=1 PYTHONUNBUFFERED=1

# PyPI's torch for Linux brings the CUDA libraries with it, so the host needs only the driver.
FROM base AS cuda
RUN python -m venv /opt/splitsight
COPY requirements.txt /source/

# This build, several gigabytes smaller, meets the same pin.
FROM cuda AS cpu
RUN pip install --no-deps --index-url https://download.pytorch.org/whl/cpu \
    "$(grep ^torch== /source/requirements.txt)"

FROM ${DEVICE} AS installed
RUN pip install --requirement /source/requirements.txt
COPY . /source
RUN pip install /source

FROM base
COPY --from=installed /opt/splitsight /opt/splitsight
RUN useradd --create-home --uid 1000 splitsight && install -d -o splitsight -m 700 /data
USER 1000
ENV SPLITSIGHT_HOME=/data
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["splitsight"]
CMD ["serve", "--host", "0.0.0.0"]
