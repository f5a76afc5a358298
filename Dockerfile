# Untried: no image has been built from this file yet. See docs/service.md.
FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir "/source[postgres]" \
    && useradd --create-home wom \
    && install -d -o wom /data

# Models are downloaded on first use, so keep /data on a volume.
ENV WOM_CACHE=/data/cache HF_HOME=/data/hub
USER wom
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["wom"]
CMD ["serve", "reviews.db", "--host", "0.0.0.0"]
