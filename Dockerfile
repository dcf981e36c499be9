# docker build -t rfbgate . && docker run -v ./config:/etc/rfbgate:ro -v rfbgate:/var/lib/rfbgate -p 127.0.0.1:6001:6001 rfbgate
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
RUN make build

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates libtesseract5 tesseract-ocr-eng && rm -rf /var/lib/apt/lists/* \
    && useradd --system --user-group rfbgate && install -d -o rfbgate -m 700 /var/lib/rfbgate
COPY --from=build /src/bin/ /usr/bin/
USER rfbgate
VOLUME /var/lib/rfbgate
ENTRYPOINT ["rfbgate"]
CMD ["serve", "--config", "/etc/rfbgate/desktops.yaml", "--state", "/var/lib/rfbgate", "--metrics", ":9464"]
