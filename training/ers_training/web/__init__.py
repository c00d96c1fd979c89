"""The game as one page for a browser, on the kernel compiled to WebAssembly."""
