"""The one kind of error that users are shown."""


class UserError(Exception):
    """Something a user can put right. The message names the cause and the fix."""
