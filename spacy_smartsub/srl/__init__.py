"""The `srl` component: a torch head, its Thinc wrapper, and the pipe."""
