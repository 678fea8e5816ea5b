"""The one kind of error that users are shown, and what they are told of any other."""

import errno

NO_TENSORFLOW = (
    "Keras can't be used, because TensorFlow could not be loaded on this computer. Choose Instant "
    "or Most accurate, which do without it, or install MF Studio again."
)


class UserError(Exception):
    """Something a user can put right. The message names the cause and the fix."""


def explanation(error: BaseException | None) -> str | None:
    """None for a fault of ours."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs, or use less data."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space, and try again."
    return None
