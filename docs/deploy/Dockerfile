# From the project's root: docker build -f docs/deploy/Dockerfile -t quoteproof .
FROM python:3.11-slim
COPY pyproject.toml README.md LICENSE /source/
COPY agent /source/agent
COPY config /source/config
COPY connectors /source/connectors
COPY rules /source/rules
COPY storage /source/storage
RUN pip install --no-cache-dir "/source[postgres]" \
    && useradd --system --uid 10001 --create-home quoteproof \
    && install -d -o quoteproof -m 700 /data
USER quoteproof
ENV QUOTEPROOF_DATA_DIR=/data QUOTEPROOF_WEB__HOST=0.0.0.0
VOLUME /data
EXPOSE 8750
ENTRYPOINT ["quoteproof"]
CMD ["run"]
