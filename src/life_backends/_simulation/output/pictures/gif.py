from ..gif import Animation as Animation, GifRecorder as GifRecorder  # FORWARD  # noqa
