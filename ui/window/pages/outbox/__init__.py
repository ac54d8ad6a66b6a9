"""What has been approved, whether it reached the EHR, and who must see that it does."""

from ui.window.pages.outbox.page import OutboxPage

__all__ = ["OutboxPage"]
