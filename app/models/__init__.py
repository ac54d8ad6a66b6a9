"""The models that serve this computer's user, in every workspace.

Use cases call `serving()`. `managing` changes what serves, and `overview` describes it. A server
also needs `approving` in each workspace.
"""

from app.models.managing import adopt_shipped
from app.models.running import serving
from models.process import watched

__all__ = ["adopt_shipped", "serving", "watched"]
