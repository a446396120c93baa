from life_scipy import Convolution

from life_backends.testing import conformance_test

test_conformance = conformance_test(Convolution)
