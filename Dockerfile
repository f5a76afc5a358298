# Untried: no image has been built from this file yet. See docs/service.md.
FROM python:3.12-slim

# The extras of docs/install.md, such as "postgres,fluent".
ARG EXTRAS=postgres
COPY . /source
RUN pip install --no-cache-dir "/source[$EXTRAS]" \
    && useradd --create-home wom \
    && install -d -o wom /data /models /models/readers /models/generators
USER wom

# The arguments of `wom prepare`, such as "english multilingual --fluent".
ARG PREPARE=english
RUN WOM_CACHE=/models HF_HOME=/tmp/hub wom prepare $PREPARE && rm -rf /tmp/hub

# The cache also remembers removals, so it is on the volume, with links to the image's models.
ENV WOM_CACHE=/data/cache
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["sh", "-c", "mkdir -pm 700 $WOM_CACHE; ln -sf /models/* $WOM_CACHE; exec wom \"$@\"", "wom"]
CMD ["serve", "reviews.db", "--host", "0.0.0.0"]
