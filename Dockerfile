FROM python:3.14-slim-trixie AS build
# true adds the images extra, which includes torch.
ARG IMAGES=false
# An index that has CPU builds of torch saves several gigabytes on a host without a GPU.
ARG PIP_EXTRA_INDEX_URL
WORKDIR /source
COPY . .
RUN python -m venv /opt/slantwise \
    && if [ "$IMAGES" = true ]; then extras=cluster,images,postgres; else extras=cluster,postgres; fi \
    && /opt/slantwise/bin/pip install --no-cache-dir --constraint constraints.txt ".[$extras]"

FROM python:3.14-slim-trixie
RUN useradd --uid 10001 --create-home --home-dir /data slantwise
COPY --from=build /opt/slantwise /opt/slantwise
ENV PATH=/opt/slantwise/bin:$PATH SLANTWISE_DATA_DIR=/data HF_HOME=/data/models PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=60s --timeout=10s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["slantwise"]
CMD ["serve", "--host", "0.0.0.0"]
