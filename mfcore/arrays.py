"""Names for the array types that the layers pass to each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int32]
Floats = NDArray[np.float32]
Array = NDArray[Any]
NamedArrays = dict[str, Array]
