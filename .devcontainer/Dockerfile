# SPDX-License-Identifier: GPL-2.0-only OR MIT
# A user who may install packages. scripts/need does the rest.
FROM debian:12

RUN apt-get update && \
	apt-get install --yes --no-install-recommends ca-certificates git less make sudo && \
	useradd --create-home --shell /bin/bash tutex && \
	echo 'tutex ALL=(root) NOPASSWD: ALL' >/etc/sudoers.d/tutex && \
	install -d -o tutex -g tutex /home/tutex/.cache

ENV LANG=C.UTF-8 PATH=/home/tutex/build/bin:$PATH
