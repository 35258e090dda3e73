FROM python:3.11-slim

COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && rm -r /source \
    && useradd --create-home --home-dir /var/lib/agq agq

USER agq
WORKDIR /var/lib/agq
ENV AGQ_HOME=/var/lib/agq
EXPOSE 8000
CMD ["agq", "serve", "--host", "0.0.0.0"]
