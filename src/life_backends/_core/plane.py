from .quadtree import EMPTY_BOX as EMPTY_BOX  # FORWARD  # noqa
from .quadtree import MAX_EXTENT as MAX_EXTENT  # FORWARD  # noqa
from .quadtree import PlaneGrid as PlaneGrid  # FORWARD  # noqa
from .quadtree import live_points as live_points  # FORWARD  # noqa
from .quadtree import points_of as points_of  # FORWARD  # noqa
