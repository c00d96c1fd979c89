from ers_training.settings.toml_file import as_toml, read_toml  # noqa: F401
