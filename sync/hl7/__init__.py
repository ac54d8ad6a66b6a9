"""HL7 version 2 result messages (ORU), as laboratories send them."""
