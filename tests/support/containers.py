"""A stand-in for an open PyAV container."""


class Demuxing:
    """The container, with its packets coming from `demux(container, stream)`."""

    def __init__(self, container, demux):
        self._container, self._demux = container, demux

    def __getattr__(self, name):
        return getattr(self._container, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._container.close()

    def demux(self, stream):
        return self._demux(self._container, stream)
