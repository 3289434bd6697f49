# Port 7860 and user 1000 are what Hugging Face Spaces expects.
FROM python:3.11-slim

# Without a cap on arenas, glibc keeps freed memory for each of the server's many threads.
ENV PYTHONUNBUFFERED=1 \
    MALLOC_ARENA_MAX=2 \
    NUMBA_CACHE_DIR=/home/nnviz/numba \
    STREAMLIT_SERVER_PORT=7860 \
    STREAMLIT_SERVER_HEADLESS=true

WORKDIR /app
COPY requirements.txt .
# s3fs is for a share store in a bucket. pip picks the release that matches fsspec.
RUN pip install --no-cache-dir -r requirements.txt s3fs \
    && useradd --create-home --uid 1000 nnviz \
    && install -d -o nnviz /shares

COPY .streamlit .streamlit
COPY streamlit_app.py .
COPY nnviz nnviz
RUN python -m compileall -q nnviz
USER 1000

# Compile the inner loops now, so that the first visitor does not wait for it.
RUN python -m nnviz run wine && python -m nnviz run digits && python -m nnviz train penguins --epochs 1

EXPOSE 7860
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import os, urllib.request as r; r.urlopen(f'http://127.0.0.1:{os.environ[\"STREAMLIT_SERVER_PORT\"]}/_stcore/health', timeout=10)"]
CMD ["streamlit", "run", "streamlit_app.py"]
