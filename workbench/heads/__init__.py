"""Finding, following and cropping a head."""
