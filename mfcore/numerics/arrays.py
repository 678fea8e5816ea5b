"""Names for the array types that the layers pass to each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Rows = NDArray[np.int32]
type Floats = NDArray[np.float32]
type Array = NDArray[Any]
type NamedArrays = dict[str, Array]
