from ..views import checked_fps as checked_fps, choose_view as choose_view  # FORWARD  # noqa
