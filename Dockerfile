# Debian, not Alpine, for which some dependencies have no wheels.
FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /src
COPY pyproject.toml uv.lock README.md LICENSE ./
COPY shaney shaney
RUN UV_PROJECT_ENVIRONMENT=/opt/shaney uv sync --frozen --no-dev --no-editable --extra postgres --extra fonts --compile-bytecode

FROM python:3.13-slim
COPY --from=build /opt/shaney /opt/shaney
RUN useradd --uid 10001 shaney && install -d -o shaney -m 0700 /data
ENV PATH=/opt/shaney/bin:$PATH SHANEY_DATA_DIR=/data
USER 10001
WORKDIR /data
VOLUME /data
HEALTHCHECK --interval=2m --timeout=1m --start-period=1m CMD ["shaney", "status"]
ENTRYPOINT ["shaney"]
CMD ["run"]
