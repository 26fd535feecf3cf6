WORKDIR /app
COPY repository /app
COPY setup.sh /setup.sh
ENV PATH=/app/.venv/bin:$PATH PYTHONDONTWRITEBYTECODE=1
RUN git init --quiet && git add --all --force \
 && git -c user.name=baba -c user.email=baba@localhost commit --quiet --message Start
RUN bash /setup.sh
