"""What `workbench track` does with files: one input, a batch of them, and annotated copies."""
