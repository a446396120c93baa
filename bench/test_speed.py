from life_backends._benchmark.suite import test_speed

__all__ = ["test_speed"]
