# From the project's root: docker build -f deploy/Dockerfile -t botsa .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY constraints.txt pyproject.toml README.md ./
COPY core core
COPY adapters adapters
COPY bot bot
RUN python -m venv /opt/botsa \
    && /opt/botsa/bin/pip install --no-cache-dir -c constraints.txt .
# The encoders are part of the image, so that starting needs no network. This step also prepares
# their ONNX files, and fails unless both encoders were downloaded.
RUN XDG_CACHE_HOME=/cache /opt/botsa/bin/python -c "\
from bot.content.encoder_files import encoder_folder; \
from core.encoders import Encoder; \
from core.starter import ADAPTER; \
main, extra = Encoder(encoder_folder()).with_extra; main.adapted(ADAPTER)" \
    && mv /cache/botsa/encoder /opt/botsa/encoder \
    && chmod -R a+rX /opt/botsa/encoder

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --home-dir /data --no-create-home --shell /usr/sbin/nologin botsa \
    && install -d -o botsa -g botsa -m 700 /data
COPY --from=build /opt/botsa /opt/botsa
ENV PATH=/opt/botsa/bin:$PATH \
    BOTSA_DATA_DIR=/data \
    BOTSA_ENCODER_DIR=/opt/botsa/encoder
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --start-period=3m --timeout=10s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8080/readyz')"]
CMD ["botsa", "serve", "--host", "0.0.0.0"]
